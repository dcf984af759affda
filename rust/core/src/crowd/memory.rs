//! Grows lists in small steps, because doubling them would double the memory of a large crowd.

#[inline]
pub fn resize_tightly<T: Clone>(values: &mut Vec<T>, len: usize, fill: T) {
    if len > values.capacity() {
        values.reserve_exact(len + len / 64 + 64 - values.len());
    }
    values.resize(len, fill);
}
