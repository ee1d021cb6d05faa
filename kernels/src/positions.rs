//! DeBERTa's disentangled attention: what a score gains from the distance between its two tokens.

use wide::f32x4;

use super::math::load;
use super::tile::{COLUMNS, Pair, ROWS, Step, Sums, VECTORS, tiles};
use super::vectors::Vectors;

/// One layer's queries and keys of distances. They depend on no input, so they are projected once.
pub struct Positions {
    /// For each distance from query to key, the most negative first: its row. Far ones share rows.
    rows: Vec<u32>,
    /// Each head's queries, and then each head's keys.
    heads: Vec<Vectors>,
}

impl Positions {
    /// `table` holds a query and a key a row. `None` unless `rows` stays within it.
    pub fn new(rows: Vec<u32>, table: &[f32], heads: usize, width: usize) -> Option<Self> {
        let count = table.len() / (2 * width);
        let sound = rows.len() % 2 == 1 && rows.iter().all(|row| (*row as usize) < count);
        let head_width = width / heads;
        let head = |at: usize| {
            let mut vectors = Vectors::default();
            let own = table.chunks_exact(2 * width).map(|row| &row[at * head_width..][..head_width]);
            vectors.set(own, head_width);
            vectors
        };
        sound.then(|| Self { rows, heads: (0..2 * heads).map(head).collect() })
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// As `new` took it.
    pub fn table(&self) -> Vec<f32> {
        let row = |row| self.heads.iter().flat_map(move |head| head.values(row));
        (0..self.heads[0].count()).flat_map(row).collect()
    }
}

/// Room for working out the positions' part of one head's scores.
#[derive(Default)]
pub(super) struct PositionScores {
    rows: Vec<[Pair; ROWS]>,
    /// A column for each distance, so that a token's products with those that it meets lie side by side.
    panels: Vec<Step>,
    sums: Vec<Sums>,
    products: [Vec<[f32x4; VECTORS]>; ROWS],
}

impl PositionScores {
    /// `scores` gets a row of `stride` vectors for each query, and has room for whole tiles.
    pub fn fill(
        &mut self,
        positions: &Positions,
        head: usize,
        [queries, keys]: [&Vectors; 2],
        stride: usize,
        scores: &mut [f32x4],
    ) {
        let length = queries.count();
        let padded = length.next_multiple_of(ROWS);
        // From the most negative distance to the most positive. Padding may reach past the table.
        let (middle, last) = (positions.rows.len() / 2, positions.rows.len() - 1);
        let row = |at: usize| positions.rows[(middle + at + 1).saturating_sub(padded).min(last)] as usize;
        let distances = (0..2 * padded - 1).map(row);

        let table = &positions.heads[head];
        table.to_panels(distances.clone(), &mut self.panels);
        for first in (0..length).step_by(ROWS) {
            let [a, b, c, d] = self.multiply(keys, first, table.scale);
            let blocks = a.iter().zip(b).zip(c).zip(d).zip(scores.chunks_exact_mut(ROWS * stride));
            for ((((a, b), c), d), rows) in blocks {
                for (row, lanes) in f32x4::transpose([a, b, c, d].map(load)).into_iter().enumerate() {
                    rows[row * stride + first / ROWS] = lanes;
                }
            }
        }
        let table = &positions.heads[positions.heads.len() / 2 + head];
        table.to_panels(distances.rev(), &mut self.panels);
        for first in (0..length).step_by(ROWS) {
            let rows = scores[first * stride..].chunks_exact_mut(stride);
            for (row, products) in rows.zip(self.multiply(queries, first, table.scale)) {
                row.iter_mut().zip(products).for_each(|(score, product)| *score += load(product));
            }
        }
    }

    /// For each of a tile's tokens, its products with its distance from every other, in order.
    fn multiply(&mut self, tokens: &Vectors, first: usize, scale: f32) -> [&[[f32; 4]]; ROWS] {
        let padded = tokens.count().next_multiple_of(ROWS);
        // The column at which the tile's last token meets the text's first.
        let start = padded - ROWS - first;
        tokens.to_rows(first, &mut self.rows);
        self.sums.resize((start % COLUMNS + ROWS - 1 + padded).div_ceil(COLUMNS), Sums::default());
        tiles(&self.rows, &self.panels[start / COLUMNS * self.rows.len()..], &mut self.sums);
        let scale = f32x4::splat(scale * tokens.scale);
        for (row, products) in self.products.iter_mut().enumerate() {
            products.clear();
            products.extend(self.sums.iter().map(|sums| sums[row].map(|sum| f32x4::from_i32x4(sum) * scale)));
        }
        std::array::from_fn(|row| {
            let products: &[f32] = bytemuck::cast_slice(&self.products[row]);
            products[start % COLUMNS + ROWS - 1 - row..][..padded].as_chunks().0
        })
    }
}
