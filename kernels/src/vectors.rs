//! One head's queries or keys in 16 bits, laid out for either side of a tile's product.

use wide::f32x4;

use super::math::dot;
use super::tile::{COLUMNS, Pair, ROWS, Step, to_pairs};

/// Two vectors of this length have a product that 32 bits hold.
const LONGEST: f32 = 32_760.0;

#[derive(Default)]
pub struct Vectors {
    pairs: Vec<Pair>,
    /// Pairs in a vector.
    depth: usize,
    /// What one unit stands for.
    pub scale: f32,
}

impl Vectors {
    /// Each has `width` values, a multiple of eight.
    pub fn set<'a>(&mut self, vectors: impl Iterator<Item = &'a [f32]> + Clone, width: usize) {
        let longest = vectors.clone().map(|vector| dot(vector, vector)).fold(1e-30, f32::max).sqrt();
        (self.depth, self.scale) = (width / 2, longest / LONGEST);
        let factor = f32x4::splat(LONGEST / longest);
        self.pairs.clear();
        for values in vectors.flat_map(|vector| vector.as_chunks().0) {
            self.pairs.extend(to_pairs(values, factor));
        }
    }

    pub fn count(&self) -> usize {
        self.pairs.len() / self.depth
    }

    pub fn values(&self, at: usize) -> impl Iterator<Item = f32> {
        bytemuck::cast_slice::<_, i16>(self.get(at)).iter().map(|value| f32::from(*value) * self.scale)
    }

    fn get(&self, at: usize) -> &[Pair] {
        &self.pairs[at * self.depth..][..self.depth]
    }

    /// A tile's rows, from vector `first` on. Past the last vector, the rows repeat it.
    pub fn to_rows(&self, first: usize, rows: &mut Vec<[Pair; ROWS]>) {
        let [a, b, c, d] = std::array::from_fn(|row| self.get((first + row).min(self.count() - 1)));
        rows.clear();
        rows.extend(a.iter().zip(b).zip(c).zip(d).map(|(((a, b), c), d)| [*a, *b, *c, *d]));
    }

    /// Panels with a column for each of the `chosen` vectors, and any values in those left over.
    pub fn to_panels(&self, chosen: impl ExactSizeIterator<Item = usize>, panels: &mut Vec<Step>) {
        panels.resize(chosen.len().div_ceil(COLUMNS) * self.depth, Step::default());
        let steps: &mut [[Pair; COLUMNS]] = bytemuck::cast_slice_mut(panels);
        for (column, at) in chosen.enumerate() {
            let panel = steps[column / COLUMNS * self.depth..].iter_mut();
            panel.zip(self.get(at)).for_each(|(step, pair)| step[column % COLUMNS] = *pair);
        }
    }
}
