//! A cache of what was lately used, bounded by the sizes of its entries.

use std::collections::HashMap;
use std::hash::Hash;

/// It holds the last `SIZE` at the least, and about twice that at the most.
pub struct Recent<K, V, const SIZE: usize> {
    newer: HashMap<K, (V, usize)>,
    older: HashMap<K, (V, usize)>,
    /// Of the newer entries.
    size: usize,
}

impl<K, V, const SIZE: usize> Default for Recent<K, V, SIZE> {
    fn default() -> Self {
        Self { newer: HashMap::new(), older: HashMap::new(), size: 0 }
    }
}

impl<K: Hash + Eq, V: Clone, const SIZE: usize> Recent<K, V, SIZE> {
    pub fn get(&mut self, key: &K) -> Option<V> {
        if let Some((key, (value, size))) = self.older.remove_entry(key) {
            self.insert(key, value, size);
        }
        self.newer.get(key).map(|(value, _)| value.clone())
    }

    pub fn insert(&mut self, key: K, value: V, size: usize) {
        if self.size >= SIZE {
            (self.older, self.size) = (std::mem::take(&mut self.newer), 0);
        }
        if self.newer.insert(key, (value, size)).is_none() {
            self.size += size;
        }
    }
}
