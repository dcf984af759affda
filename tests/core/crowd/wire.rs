//! Reads and writes the blocks of co-op, so that tests can forge them.

const HEADER: usize = 5;
const BLOCK: u8 = 4;

/// The session, the index, the tick, and whether it is of a snapshot, the first and the last.
type Fields = (u32, u64, u64, bool, bool, bool);

#[derive(Clone)]
pub struct Block {
    header: Vec<u8>,
    pub fields: Fields,
    pub content: Vec<u8>,
}

impl Block {
    /// `previous` is the content of the latest block of a batch.
    pub fn read(message: &[u8], previous: &[u8]) -> Self {
        let (tag, fields, compressed): (u8, Fields, &[u8]) =
            postcard::from_bytes(&message[HEADER..]).unwrap();
        assert_eq!(tag, BLOCK);
        let content = match fields.3 {
            true => unpack(compressed),
            false => lz4_flex::block::decompress_with_dict(compressed, 15_000, previous).unwrap(),
        };
        Self {
            header: message[..HEADER].into(),
            fields,
            content,
        }
    }

    pub fn write(&self) -> Vec<u8> {
        let compressed = match self.fields.3 {
            true => pack(&self.content),
            false => lz4_flex::block::compress(&self.content),
        };
        let body = postcard::to_allocvec(&(BLOCK, self.fields, compressed)).unwrap();
        with_checksum([&self.header, &body[..], &[0; 4]].concat())
    }
}

/// Returns the bytes with their checksum corrected.
pub fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let end = bytes.len() - 4;
    let checksum = crc32fast::hash(&bytes[..end]);
    bytes[end..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// Packs with an offset and a width of 0, so that nothing is predicted.
fn pack(content: &[u8]) -> Vec<u8> {
    let mut bytes = content.to_vec();
    for number in bytes.as_chunks_mut().0 {
        let value = i32::from_le_bytes(*number);
        *number = (value << 1 ^ value >> 31).to_le_bytes();
    }
    let grouped = Vec::from_iter(grouped_places(bytes.len(), 4).map(|place| bytes[place]));
    [
        vec![0, 0],
        miniz_oxide::deflate::compress_to_vec(&grouped, 1),
    ]
    .concat()
}

fn unpack(packed: &[u8]) -> Vec<u8> {
    let [offset, width] = [packed[0], packed[1]].map(usize::from);
    let grouped = miniz_oxide::inflate::decompress_to_vec(&packed[2..]).unwrap();
    let (mut content, mut values) = (grouped.clone(), Vec::<u32>::new());
    grouped_places(content.len(), 4 * width.max(1))
        .zip(grouped)
        .for_each(|(place, byte)| content[place] = byte);
    for number in content[offset..].as_chunks_mut().0 {
        let back = |cells: usize| {
            values
                .get(values.len().wrapping_sub(cells * width))
                .copied()
                .unwrap_or(0)
        };
        let (folded, [left, above, corner]) = (u32::from_le_bytes(*number), [1, 32, 33].map(back));
        let beyond_a_wall = [left, above]
            .into_iter()
            .find(|own| own.abs_diff(corner) > 1 << 21);
        let predicted = beyond_a_wall.unwrap_or(left.wrapping_add(above).wrapping_sub(corner));
        values.push((folded >> 1 ^ (folded & 1).wrapping_neg()).wrapping_add(predicted));
        *number = values[values.len() - 1].to_le_bytes();
    }
    content
}

fn grouped_places(length: usize, groups: usize) -> impl Iterator<Item = usize> {
    (0..groups).flat_map(move |first| (first..length).step_by(groups))
}
