use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shamble_core::grid::text::{self, Legend, Problem};

const MOVING_AI: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.";

fn read(text: &str) -> String {
    text::write(&text::parse(text, &Legend::default()).unwrap())
}

fn refusal(text: &str) -> (usize, usize, Problem) {
    let error = text::parse(text, &Legend::default()).unwrap_err();
    (error.line, error.column, error.problem)
}

#[test]
fn line_endings_indentation_and_byte_order_marks_are_accepted() {
    for text in [
        "#.3\n. #\n.",
        "#.3\r\n. #\r\n.\r\n",
        "#.3\r. #\r.\r",
        "\u{feff}#.3\n. #\n.",
        "\n \n#.3  \n. #\t\n.  \n\n  \n",
        "\n\t\t#.3\n\t\t. #\n\t\t.\n\t",
        "\n    #.3\n    . #\n    .\n  ",
        "#.3\n\t. #\n\t.",
    ] {
        assert_eq!(read(text), "#.3\n..#\n.##", "{text:?}");
    }
}

#[test]
fn spaces_beyond_the_shared_indentation_are_floor() {
    assert_eq!(read("    #\n  ###"), "..#\n###");
}

#[test]
fn moving_ai_maps_have_letters_of_their_own() {
    assert_eq!(read(MOVING_AI), "...#\n###.");
    assert_eq!(refusal("..@"), (1, 3, Problem::UnknownCharacter('@')));
}

#[test]
fn a_legend_adds_and_overrides_characters() {
    let mut legend = Legend::default();
    (legend.walls, legend.floors) = ("█1".into(), "0·".into());
    assert_eq!(
        text::write(&text::parse("█10·#", &legend).unwrap()),
        "##..#"
    );
}

#[test]
fn mistakes_are_named_with_line_and_column() {
    assert_eq!(refusal(" \n\t\n"), (1, 1, Problem::Empty));
    assert_eq!(
        refusal("Level 1\n###"),
        (1, 1, Problem::UnknownCharacter('L'))
    );
    assert_eq!(
        refusal("\r\n\t##\r\n\t#?"),
        (3, 3, Problem::UnknownCharacter('?'))
    );
    assert_eq!(refusal("#\t#"), (1, 2, Problem::UnknownCharacter('\t')));
    let edited = |from, to| refusal(&MOVING_AI.replace(from, to));
    assert_eq!(
        edited("OTW.", "OTW"),
        (
            6,
            4,
            Problem::WrongWidth {
                expected: 4,
                found: 3
            }
        )
    );
    assert_eq!(
        edited("height 2", "height 1"),
        (
            6,
            1,
            Problem::WrongHeight {
                expected: 1,
                found: 2
            }
        )
    );
    assert_eq!(
        edited("height 2", "height 3"),
        (
            6,
            1,
            Problem::WrongHeight {
                expected: 3,
                found: 2
            }
        )
    );
    assert_eq!(
        edited("width 4", "width 99999999999"),
        (3, 1, Problem::BadHeader)
    );
    assert_eq!(edited("map\n", ""), (4, 1, Problem::BadHeader));
}

#[test]
fn the_size_limit_is_exact() {
    let largest = ".".repeat(4096) + &"\n.".repeat(4095);
    let grid = text::parse(&largest, &Legend::default()).unwrap();
    assert_eq!(grid.region().size().to_array(), [4096, 4096]);
    assert_eq!(refusal(&(largest + "\n.")), (4097, 1, Problem::TooLarge));
    assert_eq!(refusal(&".".repeat(4097)), (1, 4097, Problem::TooLarge));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_give_a_grid_that_round_trips_or_an_error_with_a_position(
        bytes in prop_oneof![
            any::<Vec<u8>>(),
            "[#. 1-9\t\r\n]{0,40}".prop_map(String::into_bytes),
            (0..MOVING_AI.len(), any::<u8>()).prop_map(|(at, byte)| {
                let mut bytes = MOVING_AI.as_bytes().to_vec();
                bytes[at] = byte;
                bytes
            }),
        ]
    ) {
        match text::parse_bytes(&bytes, &Legend::default()) {
            Ok(grid) => assert_eq!(read(&text::write(&grid)), text::write(&grid)),
            Err(error) => assert!(error.line + error.column <= bytes.len() + 2),
        }
    }
}
