//! Grows lists in small steps, because doubling them would double the memory of a large crowd.

/// Releasing less memory than this is not worth the time.
const SPARE_BYTES: usize = 16 << 10;

/// A short list gets room to double, because the set of agents around a target may grow quickly.
fn capacity_for<T>(len: usize) -> usize {
    len + (len / 8).max(len.min(SPARE_BYTES / size_of::<T>().max(1))) + 64
}

#[inline]
pub fn resize_tightly<T: Clone>(values: &mut Vec<T>, len: usize, fill: T) {
    if len > values.capacity() {
        values.reserve_exact(capacity_for::<T>(len) - values.len());
    }
    values.resize(len, fill);
}

/// Resizes a list of working memory, and releases its capacity once most of that is unused.
#[inline]
pub fn resize_scratch<T: Clone>(values: &mut Vec<T>, len: usize, fill: T) {
    resize_tightly(values, len, fill);
    if (values.capacity() / 2).saturating_sub(len) * size_of::<T>() > SPARE_BYTES {
        shrink_tightly(values);
    }
}

/// Releases unused capacity, but keeps enough that the next few values do not move the list again.
pub fn shrink_tightly<T>(values: &mut Vec<T>) {
    values.shrink_to(capacity_for::<T>(values.len()));
}
