//! Reads and writes the blocks of co-op as the manual describes them, so that tests can forge them.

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
        let (tag, fields, compressed): (u8, Fields, &[u8]) = postcard::from_bytes(&message[HEADER..]).unwrap();
        assert_eq!(tag, BLOCK);
        let content = match fields.3 {
            true => {
                let grouped = miniz_oxide::inflate::decompress_to_vec(compressed).unwrap();
                let mut content = grouped.clone();
                grouped_places(content.len()).zip(grouped).for_each(|(place, byte)| content[place] = byte);
                content
            }
            false => lz4_flex::block::decompress_with_dict(compressed, 15_000, previous).unwrap(),
        };
        Self { header: message[..HEADER].into(), fields, content }
    }

    pub fn write(&self) -> Vec<u8> {
        let compressed = match self.fields.3 {
            true => miniz_oxide::deflate::compress_to_vec(&Vec::from_iter(grouped_places(self.content.len()).map(|place| self.content[place])), 1),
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

fn grouped_places(length: usize) -> impl Iterator<Item = usize> {
    (0..4).flat_map(move |first| (first..length).step_by(4))
}
