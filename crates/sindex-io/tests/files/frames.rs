//! The TIFFs of masks, cameras and ImageJ, built from the specification.

use std::io::Write;

use sindex_io::{Contents, Entries, IoError, Reader};

const WHITE_IS_ZERO: u32 = 0;
const BLACK_IS_ZERO: u32 = 1;
const PALETTE: u32 = 3;

/// A big-endian file, as ImageJ writes, whose pages are one strip each.
#[derive(Clone, Default)]
struct Tiff {
    size: [u32; 2],
    bits: u32,
    photometric: u32,
    description: &'static str,
    software: &'static str,
    colours: Vec<[u8; 3]>,
    /// The pixels of all frames, of which the first `pages` have a page.
    pixels: Vec<u8>,
    pages: u32,
}

impl Tiff {
    fn bytes(&self) -> Vec<u8> {
        const ASCII: u16 = 2;
        const SHORT: u16 = 3;
        const LONG: u16 = 4;
        const TAGS: u32 = 10;
        const PAGE_BYTES: u32 = 6 + 12 * TAGS;

        let text = |text: &str| format!("{text:<5}\0").into_bytes();
        let channel = |channel: usize| self.colours.iter().flat_map(move |colour| [colour[channel]; 2]);
        let (description, software) = (text(self.description), text(self.software));
        let map: Vec<u8> = (0..3).flat_map(channel).collect();
        let tail = [&description[..], &software, &map, &self.pixels];
        let start =
            |part: usize| 8 + self.pages * PAGE_BYTES + tail[..part].iter().map(|part| part.len() as u32).sum::<u32>();
        let strip = self.size[0] * (self.size[1] * self.bits).div_ceil(8);

        let mut file = b"MM\0*\0\0\0\x08".to_vec();
        for page in 0..self.pages {
            let tags: [(u16, u16, usize, u32); TAGS as usize] = [
                (256, LONG, 1, self.size[1]),
                (257, LONG, 1, self.size[0]),
                (258, SHORT, 1, self.bits << 16),
                (262, SHORT, 1, self.photometric << 16),
                (270, ASCII, description.len(), start(0)),
                (273, LONG, 1, start(3) + page * strip),
                (278, LONG, 1, self.size[0]),
                (279, LONG, 1, strip),
                (305, ASCII, software.len(), start(1)),
                (320, SHORT, map.len() / 2, start(2)),
            ];
            file.extend((TAGS as u16).to_be_bytes());
            for (tag, kind, count, value) in tags {
                file.extend([tag.to_be_bytes(), kind.to_be_bytes()].concat());
                file.extend([(count as u32).to_be_bytes(), value.to_be_bytes()].concat());
            }
            let next = if page + 1 < self.pages {
                8 + (page + 1) * PAGE_BYTES
            } else {
                0
            };
            file.extend(next.to_be_bytes());
        }
        tail.iter().for_each(|part| file.extend_from_slice(part));
        file
    }

    fn counts(&self) -> Vec<f64> {
        read(&self.bytes(), u64::MAX).unwrap()
    }

    fn refusal(&self) -> String {
        read(&self.bytes(), u64::MAX).unwrap_err().to_string()
    }
}

fn read(bytes: &[u8], memory: u64) -> Result<Vec<f64>, IoError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    match Reader::new().with_memory(memory).open_tensor(file.path())? {
        Contents::Tensor(tensor) => match tensor.into_entries() {
            Entries::Real(counts) => Ok(counts),
            Entries::Complex(_) => panic!("frames are real"),
        },
        _ => Ok(Vec::new()),
    }
}

/// Three frames of 1 × 2.
fn stack() -> Tiff {
    Tiff {
        size: [1, 2],
        bits: 8,
        photometric: BLACK_IS_ZERO,
        description: "ImageJ=1.54f\nimages=3\nslices=3\n",
        pixels: vec![0, 10, 20, 30, 40, 255],
        pages: 3,
        ..Tiff::default()
    }
}
const STACK: [f64; 6] = [0.0, 10.0, 20.0, 30.0, 40.0, 255.0];

fn with_palette(tiff: Tiff, colour: fn(u8) -> [u8; 3]) -> Tiff {
    Tiff {
        photometric: PALETTE,
        colours: (0..=u8::MAX).map(colour).collect(),
        ..tiff
    }
}

/// Two masks of 2 × 3, whose lines end within a byte.
fn masks() -> Tiff {
    Tiff {
        size: [2, 3],
        bits: 1,
        photometric: BLACK_IS_ZERO,
        pixels: vec![0b1010_0000, 0b0110_0000, 0b0001_1111, 0b1100_0000],
        pages: 2,
        ..Tiff::default()
    }
}

#[test]
fn a_mask_of_one_bit_is_open_where_its_writer_means_it() {
    let bits = [1, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0].map(f64::from);
    assert_eq!(masks().counts(), bits);

    let inverted = Tiff {
        photometric: WHITE_IS_ZERO,
        ..masks()
    };
    assert_eq!(inverted.counts(), bits.map(|bit| 1.0 - bit));
    assert_eq!(
        Tiff {
            software: "tifffile.py",
            ..inverted
        }
        .counts(),
        bits
    );

    let nibbles = Tiff {
        size: [1, 3],
        bits: 4,
        pixels: vec![0x1f, 0x70],
        pages: 1,
        ..masks()
    };
    assert_eq!(nibbles.counts(), [1.0, 15.0, 7.0]);
}

#[test]
fn imagej_stacks_need_only_their_first_page() {
    let one_page = Tiff { pages: 1, ..stack() };
    assert_eq!(stack().counts(), STACK);
    assert_eq!(one_page.counts(), STACK);

    let cut = |bytes: usize| Tiff {
        pixels: stack().pixels[..bytes].into(),
        ..one_page.clone()
    };
    assert!(cut(5).refusal().contains("2 of its 3 frames"));
    assert_eq!(cut(2).counts(), STACK[..2]);

    let signed = Tiff {
        size: [1, 1],
        bits: 16,
        description: "ImageJ=1.54f\nimages=2\ncf=0\nc0=-32768.0\nc1=1.0\n",
        pixels: vec![0x7f, 0xfd, 0x80, 0x05],
        ..one_page
    };
    assert_eq!(signed.counts(), [-3.0, 5.0]);
}

#[test]
fn a_lookup_table_only_shows_the_counts() {
    let (smooth, jumbled) = (
        |count| [count, count / 2, 0],
        |count: u8| [count.wrapping_mul(97), count, 3],
    );
    for pages in [1, 3] {
        assert_eq!(with_palette(Tiff { pages, ..stack() }, jumbled).counts(), STACK);
        assert_eq!(
            Tiff {
                pages,
                photometric: WHITE_IS_ZERO,
                ..stack()
            }
            .counts(),
            STACK
        );
    }

    let of_another = Tiff {
        description: "",
        ..stack()
    };
    assert_eq!(with_palette(of_another.clone(), smooth).counts(), STACK);
    assert_eq!(
        with_palette(of_another.clone(), |number| [!number; 3]).counts(),
        STACK.map(|number| 255.0 - number)
    );
    assert!(
        with_palette(of_another.clone(), jumbled)
            .refusal()
            .contains("a colour picture")
    );
    assert!(
        Tiff {
            photometric: WHITE_IS_ZERO,
            ..of_another
        }
        .refusal()
        .contains("0 is white")
    );
}

#[test]
fn a_strip_may_be_larger_than_128_mb() {
    const SIDE: usize = 4100;
    let mut pixels = vec![0; SIDE * SIDE * 8];
    pixels[SIDE * SIDE * 8 - 1] = 9;
    let counts = Tiff {
        size: [SIDE as u32; 2],
        bits: 64,
        pixels,
        pages: 1,
        ..masks()
    }
    .counts();
    assert_eq!((counts.len(), counts.last()), (SIDE * SIDE, Some(&9.0)));
}

#[test]
fn no_damage_to_them_makes_the_reader_panic() {
    let nibbles = Tiff {
        bits: 4,
        photometric: PALETTE,
        colours: vec![[7; 3]; 16],
        description: "",
        ..stack()
    };
    let inverted = Tiff {
        photometric: WHITE_IS_ZERO,
        ..masks()
    };
    for file in [inverted, nibbles, Tiff { pages: 1, ..stack() }].map(|tiff| tiff.bytes()) {
        for place in 0..file.len() {
            read(&file[..place], 1 << 20).ok();
            for byte in [0, 1, 3, 0x7f, 0xff] {
                let mut damaged = file.clone();
                damaged[place] = byte;
                read(&damaged, 1 << 20).ok();
            }
        }
    }
}
