//! The one cache: it counts its bytes, and gives up first what was used longest ago.

use std::hash::Hash;
use std::ops::{Add, Sub};
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

/// The bytes that something takes, on the GPU and in the program's own memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Footprint {
    pub gpu: u64,
    pub cpu: u64,
}

impl Footprint {
    pub fn on_gpu(bytes: u64) -> Self {
        Self { gpu: bytes, cpu: 0 }
    }

    pub fn on_cpu(bytes: u64) -> Self {
        Self { gpu: 0, cpu: bytes }
    }

    pub fn total(self) -> u64 {
        self.gpu + self.cpu
    }
}

impl Add for Footprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { gpu: self.gpu + other.gpu, cpu: self.cpu + other.cpu }
    }
}

impl Sub for Footprint {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { gpu: self.gpu - other.gpu, cpu: self.cpu - other.cpu }
    }
}

pub(crate) struct Cache<K, V> {
    entries: FxHashMap<K, Entry<V>>,
    /// Counts the uses of entries. It is atomic so that threads can share a cache that they only read.
    clock: AtomicU64,
    /// Entries used at this time or later are pinned: they are never evicted.
    pinned_from: u64,
    held: Footprint,
    pinned: Footprint,
}

struct Entry<V> {
    value: V,
    footprint: Footprint,
    last_used: AtomicU64,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self {
            entries: FxHashMap::default(),
            clock: AtomicU64::new(0),
            pinned_from: u64::MAX,
            held: Footprint::default(),
            pinned: Footprint::default(),
        }
    }
}

impl<K: Copy + Eq + Hash, V> Cache<K, V> {
    /// Looking does not count as a use.
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        Some(&self.entries.get(&key)?.value)
    }

    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        Some(&mut self.entries.get_mut(&key)?.value)
    }

    /// Gets an entry, and makes it the last to be evicted.
    #[inline]
    pub fn touch(&self, key: K) -> Option<&V> {
        let entry = self.entries.get(&key)?;
        entry.last_used.store(self.clock.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
        Some(&entry.value)
    }

    /// Uses these entries in turn, and pins them in place of any others. Whatever is inserted or touched before the
    /// next call is pinned too.
    pub fn pin_only(&mut self, keys: impl Iterator<Item = K>) {
        let clock = self.clock.get_mut();
        self.pinned_from = *clock;
        self.pinned = Footprint::default();
        for key in keys {
            let Some(entry) = self.entries.get_mut(&key) else { continue };
            let last_used = entry.last_used.get_mut();
            if *last_used < self.pinned_from {
                self.pinned = self.pinned + entry.footprint;
            }
            *last_used = *clock;
            *clock += 1;
        }
    }

    /// The footprint of the entries that were last given to [`pin_only`](Self::pin_only).
    pub fn pinned(&self) -> Footprint {
        self.pinned
    }

    /// Evicts entries until what is held `fits`. False if the pinned ones alone are too much.
    pub fn evict_until(&mut self, fits: impl Fn(Footprint) -> bool) -> bool {
        while !fits(self.held) {
            let uses = self.entries.iter_mut().map(|(&key, entry)| (key, *entry.last_used.get_mut()));
            match uses.min_by_key(|&(_, last_used)| last_used) {
                Some((oldest, last_used)) if last_used < self.pinned_from => self.remove(oldest),
                _ => return false,
            }
        }
        true
    }

    /// Takes the place of any entry with the same key. Make room first, with [`evict_until`](Self::evict_until).
    pub fn insert(&mut self, key: K, value: V, footprint: Footprint) -> &mut V {
        self.remove(key);
        self.held = self.held + footprint;
        let last_used = self.clock.fetch_add(1, Ordering::Relaxed).into();
        &mut self.entries.entry(key).or_insert(Entry { value, footprint, last_used }).value
    }

    pub fn remove(&mut self, key: K) {
        if let Some(entry) = self.entries.remove(&key) {
            self.held = self.held - entry.footprint;
        }
    }

    pub fn remove_if(&mut self, is_unwanted: impl Fn(K) -> bool) {
        for (_, entry) in self.entries.extract_if(|&key, _| is_unwanted(key)) {
            self.held = self.held - entry.footprint;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.entries.iter().map(|(&key, entry)| (key, &entry.value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.entries.iter_mut().map(|(&key, entry)| (key, &mut entry.value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(cache: &Cache<char, ()>) -> String {
        ('a'..='d').filter(|&key| cache.get(key).is_some()).collect()
    }

    #[test]
    fn the_longest_unused_goes_first_and_a_pinned_entry_never() {
        let mut cache = Cache::default();
        for key in ['a', 'b', 'c', 'd', 'd'] {
            cache.insert(key, (), Footprint::on_cpu(10));
        }
        cache.touch('a');
        assert!(cache.evict_until(|held| held.cpu <= 30));
        assert_eq!(keys(&cache), "acd");

        cache.pin_only(['c', 'c'].into_iter());
        assert!(!cache.evict_until(|held| held.cpu == 0));
        assert_eq!(keys(&cache), "c");
        assert_eq!([cache.held, cache.pinned], [Footprint::on_cpu(10); 2]);
    }
}
