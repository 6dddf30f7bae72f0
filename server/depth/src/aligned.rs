//! A buffer that starts on a cache line, so that no vector read in step with it lies across two.

use std::ops::{Deref, DerefMut};

const LINE_BYTES: usize = 64;

pub struct Aligned<T> {
    items: Vec<T>,
    start: usize,
}

impl<T: Copy> Aligned<T> {
    pub fn filled(value: T, length: usize) -> Self {
        let mut items = vec![value; length + LINE_BYTES];
        let start = items.as_ptr().align_offset(LINE_BYTES).min(LINE_BYTES);
        items.truncate(start + length);
        Self { items, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[self.start..]
    }
}
