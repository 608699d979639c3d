//! Tables of text, as people and programs save them.

use sindex_io::{Contents, Reader, Table};

use crate::common::*;

/// The numbers of most tables here, row by row.
const NUMBERS: [f64; 6] = [1.5, -2.0, 30.0, 4.25, 5.0, -0.5];

fn numbers(table: Table) -> Vec<f64> {
    let all: Vec<usize> = (0..table.width()).collect();
    table.into_array(&all).unwrap().into_values().into_f64()
}

/// The names between bars, or `None` for no header.
fn header(table: &Table) -> Option<String> {
    table.names().map(|names| names.join("|"))
}

/// Opens a table and checks every cell.
fn read_whole(text: &str) -> Result<(), String> {
    let Contents::Table(table) = open(text).map_err(|error| error.to_string())? else {
        panic!("{text:?} is not a table");
    };
    let all: Vec<usize> = (0..table.width()).collect();
    table.check(&all).map_err(|fault| fault.to_string())
}

#[test]
fn delimiters_notations_and_line_endings_give_the_same_table() {
    for text in [
        "a,b,y\n1.5,-2,30\n4.25,5,-0.5\n",
        "a,b,y\r\n1.5,-2,30\r\n4.25,5,-0.5\r\n\x1a",
        "a,b,y\r1.5,-2,30\r4.25,5,-0.5",
        "\u{feff}a\tb\ty\n1.5\t-2\t30\n4.25\t5\t-0.5",
        "a,b,y\r1.5,-2,30\r\n4.25,5,-0.5\n",
        "\"a\", \"b\",  \"y\"\n \"1,5\",  -2, 30\n \"4,25\" , 5, \"-0,5\"",
        "a;b;y\n1,5;-2;30\n4,25;5;-0,5",
        "a | b | y\n1.5 | -2 | 30\n4.25 | 5 | -.5",
        "   a  b \t y\n 1.5 -2  3e1\n4.25 +5 -5.0D-1 ",
        "a b y\n15d-1 -2D0 3D+1\n4.25 5 -5D-1",
        "sep=:\na:b:y\n1.5:-2:30\n4.25:5:-0.5",
        "\"a\",\"b\",\"y\"\n\"1,5\",\"-2\",\"30\"\n\"4,25\",\"5\",\"-0,5\"",
        "a,b,y\n1.5,−2,30\n4.25,5,−5e−1",
        "# made today\na,b,y\n\n1.5,-2,30\n# a break\n4.25,5,-0.5\n\n",
        ",,,,\n,a,b,y,\n,1.5,-2,30,\n,,,,\n,4.25,5,-0.5,",
        "a,,b,y\n1.5,,-2,30\n4.25,,5,-0.5",
    ] {
        let table = open_table(text);

        assert_eq!(header(&table).as_deref(), Some("a|b|y"), "{text:?}");
        assert!(table.notes().is_empty(), "{text:?}: {:?}", table.notes());
        assert_eq!(numbers(table), NUMBERS, "{text:?}");
    }
}

#[test]
fn utf_16_is_read_in_both_byte_orders() {
    let units = || "\u{feff}µ\tb\ty\r\n1.5\t-2\t30\r\n4.25\t5\t-0.5\r\n".encode_utf16();

    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let table = open_table(units().flat_map(to_bytes).collect::<Vec<u8>>());
        assert_eq!(header(&table).as_deref(), Some("µ|b|y"));
        assert_eq!(numbers(table), NUMBERS);
    }
}

#[test]
fn a_byte_order_mark_wins_over_the_encoding_that_is_named() {
    let reader = Reader::new().with_encoding("latin1".parse().unwrap());

    let Ok(Contents::Table(table)) = open_with(&reader, "\u{feff}µ,b,y\n1.5,-2,30\n4.25,5,-0.5") else {
        panic!("not a table");
    };

    assert_eq!(header(&table).as_deref(), Some("µ|b|y"));
    assert_eq!(numbers(table), NUMBERS);
}

#[test]
fn a_name_in_another_encoding_is_noted_and_does_not_stop_the_numbers() {
    let table = open_table(b"\xb5,b,y\n1.5,-2,30\n4.25,5,-0.5");

    assert!(matches!(table.notes(), [only] if only.contains("⟦encoding=windows-1252⟧")));
    assert_eq!(numbers(table), NUMBERS);
}

#[test]
fn options_name_the_encoding_the_lines_to_skip_and_the_header() {
    let reader = Reader::new()
        .with_encoding("latin-1".parse().unwrap())
        .with_skip(2)
        .with_header(true);
    let text = b"\"Rig 7\n\n400,410,\xb5\nnm,1,-\n1.5,-2,30\n4.25,5,-0.5";

    let Ok(Contents::Table(table)) = open_with(&reader, text) else {
        panic!("not a table");
    };

    assert_eq!(header(&table).as_deref(), Some("400|410|µ"));
    assert_eq!(table.notes(), ["skipped line 4 as units"]);
    assert_eq!(numbers(table), NUMBERS);
    assert_refused(open_with(&reader, NUMPY_MATRIX), "⟦encoding⟧ describes text");
}

#[test]
fn a_spreadsheets_error_is_a_missing_value_wherever_it_stands() {
    let errors = [
        "#N/A",
        "#N/D",
        "#NV",
        "#N/B",
        "#I/T",
        "#YOK",
        "#Н/Д",
        "#Δ/Υ",
        "#HIÁNYZIK",
        "#NENÍ_K_DISPOZICI",
        "#SAKNAS!",
        "#¡DIV/0!",
        "#¿NOMBRE?",
        "#ЗНАЧ!",
        "#名前?",
        "#Error",
        "Err:502",
        "##",
        "########",
    ];
    let layouts = [(",", 3), (";", 2), ("\t", 3), ("|", 2), (" ", 3), ("", 1)];

    for (error, (delimiter, width)) in errors
        .into_iter()
        .flat_map(|error| layouts.map(|layout| (error, layout)))
    {
        for (has_header, row) in [true, false]
            .into_iter()
            .flat_map(|has_header| [0, 1, 3].map(|row| (has_header, row)))
        {
            for failed in [0..1, width - 1..width, 0..width] {
                let mut rows = vec![vec!["1.5", "-2", "0.25"][..width].to_vec(); 4];
                rows[row][failed].fill(error);
                let names = has_header.then(|| ["a", "b", "c"][..width].to_vec());
                let lines: Vec<String> = names.iter().chain(&rows).map(|cells| cells.join(delimiter)).collect();
                let text = lines.join("\n");

                let table = open_table(&text);

                let all: Vec<usize> = (0..width).collect();
                let is_complete = [0, 1, 2, 3].map(|other| other != row);
                assert_eq!(table.complete_rows(&all), is_complete, "{text:?}");
                assert!(table.check_present(&all).is_ok(), "{text:?}");
                assert_refused(
                    table.check(&all),
                    &format!("line {}, ", row + 1 + usize::from(has_header)),
                );
            }
        }
    }
}

#[test]
fn an_unknown_word_in_capitals_is_a_failed_cell_only_in_the_shape_of_a_row() {
    for text in ["#XYZ,2\n1.5,2\n3,4", "a,b\n#XYZ,2\n3,4", "1.5 2\n#X/Y 2\n3 4"] {
        assert_refused(read_whole(text), "holds `#X");
    }

    for comment in [
        "#TODO",
        "#RATE,1000",
        "#I/O,by,hand",
        "########",
        "#### Part 2",
        "% 2 more",
    ] {
        let table = open_table(format!("{comment}\na,b,y\n1.5,-2,30\n{comment}\n4.25,5,-0.5"));
        assert_eq!(numbers(table), NUMBERS, "{comment}");
    }
    assert_eq!(numbers(open_table("####\n# labels\n####\n1.5\n2\n#END")), [1.5, 2.0]);
}

#[test]
fn each_guess_about_the_lines_around_the_rows_is_noted() {
    // What stands above and below the rows, the header that results, and the note.
    for (above, below, names, note) in [
        ("Results\na,b,y\n", "", Some("a|b|y"), "skipped line 1 as a title"),
        (
            "Run 5,,\nRows,2,\n,,\na,b,y\n",
            "",
            Some("a|b|y"),
            "skipped lines 1 to 2 as titles",
        ),
        ("Results\n", "", None, "skipped line 1 as a title"),
        (
            "a,b,y\n",
            "\nSource: the lab,,\n",
            Some("a|b|y"),
            "skipped the footer from line 5 on",
        ),
        (
            "# some three words\n# a b y\n",
            "",
            Some("a|b|y"),
            "took the comment on line 2 as the names",
        ),
        ("% export\n% a b y\n", "", Some("a|b|y"), "took the comment on line 2"),
        ("%RH,b,y\n%,%,mW\n", "", Some("%RH|b|y"), "skipped line 2 as units"),
        ("a,b,y\n-,V,mW\n", "", Some("a|b|y"), "skipped line 2 as units"),
        ("a,b,y\n[m],[s],\n", "", Some("a|b|y"), "skipped line 2 as units"),
        (
            "Gain,1,1\nZero,0,0\na,b,y\n",
            "",
            Some("a|b|y"),
            "skipped lines 1 to 2 as titles",
        ),
        ("a,b,y\n", "#7,8,9\n", Some("a|b|y"), "skipped line 4 as a comment"),
        ("410.5,400,y\n", "", Some("410.5|400|y"), "took the numbers on line 1"),
        ("0,1,2\n", "", Some("0|1|2"), "took the numbers on line 1 as the names"),
        ("1,2,y\n", "", Some("1|2|y"), "took the numbers on line 1 as the names"),
    ] {
        let table = open_table(format!("{above}1.5,-2,30\n4.25,5,-0.5\n{below}"));

        assert_eq!(header(&table).as_deref(), names, "{above:?}");
        assert!(
            matches!(table.notes(), [only] if only.contains(note)),
            "{:?}",
            table.notes()
        );
        assert_eq!(numbers(table), NUMBERS, "{above:?}");
    }
}

#[test]
fn two_rows_of_names_are_refused_with_the_flags_that_read_them() {
    let upper = (Reader::new().with_header(true), "units, give ⟦header=true⟧");
    let lower = (Reader::new().with_skip(1), "names, give ⟦skip=1⟧");

    for (above, (reader, remedy), names, notes) in [
        ("a,b,y\nm,V,mW\n", &upper, "a|b|y", &["skipped line 2 as units"][..]),
        ("In,In,Out\na,b,y\n", &lower, "a|b|y", &[]),
    ] {
        let text = format!("{above}1.5,-2,30\n4.25,5,-0.5\n");
        assert_refused(open(&text), remedy);

        let Ok(Contents::Table(table)) = open_with(reader, &text) else {
            panic!("{text:?} is not a table");
        };
        assert_eq!(header(&table).as_deref(), Some(names));
        assert_eq!(table.notes(), notes);
        assert_eq!(numbers(table), NUMBERS, "{above:?}");
    }
}

#[test]
fn a_row_name_beside_a_missing_value_is_a_sample_and_no_header() {
    for above in ["", "id,y\n"] {
        let table = open_table(format!("{above}p,NA\nq,1.5\nr,NA\ns,2\nt,3\nu,4"));
        assert_eq!(table.complete_rows(&[1]), [false, true, false, true, true, true]);
    }
}

#[test]
fn a_row_of_numbers_is_a_header_only_if_it_is_long_enough_for_its_evidence() {
    for (text, is_header) in [
        ("0,1,2\n7,3,9", false),
        ("0,1,2,3\n7,3,9,4", true),
        ("0,1,2,0\n7,3,9,4", true),
        ("0,0,1,2\n7,3,9,4", true),
        ("1,2,3,4\n7.5,3,9,4", false),
        ("1,2,3,4,5\n7,3,9,4,1", true),
        ("400,410,420,430,440,y\n7,3,9,4,1,2", true),
        ("400,410,420,430,440,450\n7.5,3,9,4,1,2", false),
    ] {
        let table = open_table(text);
        assert_eq!(table.names().is_some(), is_header, "{text:?}");
        assert_eq!(table.rows(), if is_header { 1 } else { 2 }, "{text:?}");
    }

    let notes = ["took line 1 as a sample; if it names the columns, give ⟦header=true⟧"];
    assert_eq!(open_table("0,1,2\n7,3,9").notes(), notes);
    assert_eq!(open_table("0,1\n7,3").notes(), notes);
}

#[test]
fn row_names_get_an_empty_name() {
    for text in [
        ",a,y\n0,1.5,2\n1,3,4",
        "\"a\" \"y\"\n\"p\" 1.5 2\n\"q\" 3 4",
        "a,y\n1,1.5,2\n2,3,4",
    ] {
        let table = open_table(text);

        assert_eq!(header(&table).as_deref(), Some("|a|y"), "{text:?}");
        assert_eq!(
            table.into_array(&[1, 2]).unwrap(),
            array(&[2, 2], vec![1.5, 2.0, 3.0, 4.0])
        );
    }
}

#[test]
fn quoted_names_may_hold_delimiters_quotes_and_line_breaks() {
    let table = open_table("\"a,\n\"\"b\"\"\",5\" disk,y\n1.5,-2,30\n4.25,5,-0.5");

    assert_eq!(header(&table).as_deref(), Some("a, \"b\"|5\" disk|y"));
    assert_eq!(numbers(table), NUMBERS);
}

#[test]
fn a_quoted_cell_holds_at_most_100_line_breaks() {
    let with_breaks = |count| format!("\"a{}\",b,y\n1.5,-2,30\n4.25,5,-0.5", "\n".repeat(count));

    assert_eq!(numbers(open_table(with_breaks(100))), NUMBERS);
    assert_refused(open(with_breaks(101)), "line 1 opens a quote that is not closed");
}

#[test]
fn truth_values_and_thousands_are_numbers() {
    for text in [
        "a;b\nTRUE;1.234,5\nfalse;2.000",
        "a,b\n1,\"1,234.5\"\n0,\"2,000\"",
        "a;b\n1;1'234.5\n0;2’000",
        "a;b\n1;1 234,5\n0;2\u{a0}000",
    ] {
        assert_eq!(numbers(open_table(text)), [1.0, 1234.5, 0.0, 2000.0], "{text:?}");
    }
}

#[test]
fn rows_past_the_first_lines_are_read_and_may_show_the_decimal_mark() {
    // Longer than a read buffer too, so that some line and some CRLF are cut in two.
    let text = "7;3\r\n".repeat(70_000) + "2,5;1\r\nNA;1\r\n";

    let table = open_table(text);

    assert_eq!(table.rows(), 70_002);
    assert_eq!(table.column(0).nth(70_000), Some(2.5));
    assert_refused(table.check(&[0]), "line 70002, column 1");
}

#[test]
fn only_a_bare_zero_above_one_column_may_be_a_header() {
    for (text, expected) in [("0\n1.5\n2", true), ("0.0\n1.5\n2", false), ("y\n0\n2", false)] {
        assert_eq!(open_table(text).may_start_with_header(), expected, "{text:?}");
    }
}

#[test]
fn a_bad_cell_is_refused_with_its_place_and_what_is_wrong() {
    for (cell, cause) in [
        ("", "is empty"),
        ("NA", "holds `NA`, a missing value"),
        ("#N/A", "holds `#N/A`, a spreadsheet's error"),
        ("#DIV/0!", "holds `#DIV/0!`, a spreadsheet's error"),
        ("####", "holds `####`, a spreadsheet's error"),
        ("-inf", "holds `-inf`, which is not finite"),
        ("1.2x", "holds `1.2x`, which is not a number"),
        ("(1+2j)", "holds `(1+2j)`, which is complex"),
        ("\"2,5\"", "holds `2,5`, whose decimal mark differs"),
    ] {
        let text = format!("a,b,y\n1.5,2,3\n{cell},5,6\n7,8,9");
        assert_refused(read_whole(&text), &format!("line 3, column 1 (`a`) {cause}"));
    }
}

#[test]
fn a_table_that_could_be_misread_is_refused() {
    for (text, cause) in [
        ("a,b,y\n1.5,2,3\n4,5", "line 3 has 2 cells, but line 1 has 3"),
        ("a,b,y\n1.5,2,3\n4,5,6,7", "line 3 has 4 cells, but line 1 has 3"),
        ("a,y\n1,5,2,5\n3,5,4,5", "line 2 has 4 cells, but line 1 has 2"),
        ("a,b,y\nm,s,kg\n1.5,2,3", "line 1 and line 2 both look like a header"),
        ("a,b,y\n1.5,2,3\nSecond batch\n4,5,6", "line 3 has words among the rows"),
        (",a,y\n0,1.5,2\nTotal:,1.5,2", "line 3 is a summary (`Total:`)"),
        ("a,y\n1.5,2\n2,3\n3,1\n2,2\n8.5,8", "line 6 holds the sums"),
        (
            ",0,1\na,1.5,2\ny,3,4",
            "line 3 is named `y`, so the table looks transposed",
        ),
        ("a\ty\n1,234\t5\n2,345\t7", "could be 1234 or 1.234"),
        ("a;y\n1.234;5\n2.345;7", "could be 1.234 or 1234"),
        ("a,y\n1,2\n\"3,4\n5,6", "line 3 opens a quote that is not closed"),
        ("y\nabout 1.5\n2\n3", "line 1 and line 2 both look like a header"),
        ("y\n\n1.2x\n2\n3", "line 1 and line 3 both look like a header"),
        ("1.5,2\na,y\n3,4\n5,6", "if it holds the names, give ⟦skip=1⟧"),
        ("a,b,y\n", "text with no rows of numbers"),
        ("a,y\nlow,high", "line 2 holds `low`"),
    ] {
        assert_refused(read_whole(text), cause);
    }
}

#[test]
fn a_small_last_row_is_not_taken_for_the_sums_of_centred_columns() {
    assert_eq!(open_table("a,y\n1.5,2\n-1.5,-2\n3,1\n-3,-1\n0,0").rows(), 5);
}

#[test]
fn the_memory_limit_holds_for_text() {
    let text = "1.5,-2,30\n4.25,5,-0.5";

    assert!(open_with(&Reader::new().with_memory(48), text).is_ok());
    assert_refused(open_with(&Reader::new().with_memory(47), text), "GB of memory");
}
