use std::ops::Range;

/// Text joined from pieces of a source, which remembers where each piece came from.
#[derive(Debug, Default)]
pub struct Excerpt {
    text: String,
    /// Each piece's start in `text`, and its place in the source.
    pieces: Vec<(usize, Range<usize>)>,
}

impl Excerpt {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Appends `source[range]` as it stands.
    pub(super) fn copy(&mut self, source: &str, range: Range<usize>) {
        self.push(&source[range.clone()], range);
    }

    /// Appends `text`: the source's own bytes at `range`, or a stand-in of another length, such
    /// as a decoded entity. A stand-in of one byte for one byte counts as a copy.
    pub(super) fn push(&mut self, text: &str, range: Range<usize>) {
        if !text.is_empty() {
            self.pieces.push((self.text.len(), range));
            self.text.push_str(text);
        }
    }

    /// Where a range of this text, which must not be empty, lies in the source.
    pub fn source_range(&self, range: Range<usize>) -> Range<usize> {
        let first = self.pieces.partition_point(|(start, _)| *start <= range.start) - 1;
        let last = self.pieces.partition_point(|(start, _)| *start < range.end) - 1;
        let start = self.within(first, range.start).unwrap_or(self.pieces[first].1.start);
        let end = self.within(last, range.end).unwrap_or(self.pieces[last].1.end);
        start..end.max(start)
    }

    /// The source offset of `offset`, if its piece was copied byte for byte.
    fn within(&self, piece: usize, offset: usize) -> Option<usize> {
        let (start, source) = &self.pieces[piece];
        let end = self.pieces.get(piece + 1).map_or(self.text.len(), |next| next.0);
        (end - start == source.len()).then(|| source.start + offset - start)
    }
}
