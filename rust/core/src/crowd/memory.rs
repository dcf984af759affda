//! Manages the memory of long lists. They grow in small steps, because doubling them would double the
//! memory of a large crowd.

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

const CACHE_LINE: usize = 64;
/// This is in cache lines.
const LONGEST_BURST: usize = 8;

/// Brings `values` into the cache. A processor drops most of a long burst of prefetches, so a long list
/// is read instead.
#[inline(always)]
pub fn prefetch<T: bytemuck::NoUninit>(values: &[T]) {
    let lines = bytemuck::cast_slice::<T, u8>(values)
        .iter()
        .step_by(CACHE_LINE);
    if lines.len() <= LONGEST_BURST {
        lines.for_each(|byte| branches::prefetch_read_data::<_, 0>(byte));
    } else {
        std::hint::black_box(lines.fold(0, |all, byte| all | byte));
    }
}

/// Starts loading one item into the cache. The address need not be valid.
#[inline(always)]
pub fn prefetch_item<T>(item: *const T) {
    let last = size_of::<T>() - align_of::<T>().min(CACHE_LINE);
    for offset in (0..last).step_by(CACHE_LINE).chain([last]) {
        branches::prefetch_read_data::<_, 0>(item.cast::<u8>().wrapping_add(offset));
    }
}
