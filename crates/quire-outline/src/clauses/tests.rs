use quire_document::{Block, Content, Document, Format};

/// Each line is a block, `=>`, and its clause. `2|a)|words` is a list item at depth 2, `#` starts a
/// heading, `+` a run-on and `^` a footnote.
#[track_caller]
fn check(page: Option<u32>, script: &str) {
    let lines: Vec<_> = script.lines().filter_map(|line| line.trim().split_once(" =>")).collect();
    let block = |source: &str| {
        let content = if let [depth, label, text] = source.split('|').collect::<Vec<_>>()[..] {
            Content::ListItem {
                depth: depth.parse().unwrap(),
                label: label.into(),
                text: text.into(),
            }
        } else if let Some(text) = source.strip_prefix('#') {
            Content::Heading { level: 1, text: text.into() }
        } else if let Some(text) = source.strip_prefix('+') {
            Content::RunOn(text.into())
        } else if let Some(text) = source.strip_prefix('^') {
            Content::Footnote { label: String::new(), text: text.into() }
        } else {
            Content::Paragraph(source.into())
        };
        Block { page, ..content.into() }
    };
    let blocks = lines.iter().map(|(source, _)| block(source)).collect();
    let mut document = Document { blocks, ..Document::new(Format::Text, "test") };
    document.sections = crate::tree::build(&document.blocks);
    assert_eq!(lines.len(), script.lines().count());
    for (position, (source, expected)) in lines.iter().enumerate() {
        assert_eq!(document.clause_at(position).join(" "), expected.trim(), "at {source:?}");
    }
}

#[test]
fn a_statute_nests_by_kind_whatever_its_indentation() {
    check(
        Some(1),
        "#Art. 29. =>
        ⁷) § 1. Umowa określa: => § 1
        0|1)|strony; => § 1 1)
        2|1¹)|adres; => § 1 1¹)
        0|2)|warunki: => § 1 2)
        0|a)|płacy, => § 1 2) a)
        ^1) Zmieniony ustawą. =>
        +i pracy, => § 1 2) a)
        1|b)|urlopu: => § 1 2) b)
        0|-|płatnego, => § 1 2) b)
        0|-|bezpłatnego; => § 1 2) b)
        2a) termin => § 1 2a)
        0|-|pod rygorem nieważności. => § 1
        § 2.⁵⁾ Zmiana wymaga pisma. => § 2
        § 2¹. Przepis § 2 stosuje się. => § 2¹
        #Art. 30. =>
        Bez numeru. =>
        3|1.|Kto: => 1
        0|1)|zwleka, => 1 1)
        0|2)|odmawia => 1 2)
        3|2.|Zob. ust. 3. Kto: => 2
        0|1)|niszczy => 2 1)
        Także nieumyślnie, => 2 1)
        0|2)|ukrywa => 2 2)
        podlega karze. => 2
        Prezydent =>",
    );
}

#[test]
fn a_contract_nests_decimals_and_tells_letters_from_roman_numbers() {
    check(
        None,
        "0|1.|Supply => 1
        1.1 The Supplier shall: => 1 1.1
        1|(g)|pack; => 1 1.1 (g)
        1|(h)|ship: => 1 1.1 (h)
        1|(i)|by sea, => 1 1.1 (h) (i)
        1|(ii)|by air; => 1 1.1 (h) (ii)
        1|(i)|insure. => 1 1.1 (i)
        1|1.2.|Risk passes. => 1 1.2
        1||It passes once. => 1 1.2
        2.1 Prices are fixed. => 2.1
        2.2 Tax is added. => 2.2
        Signed for the Supplier =>",
    );
}

#[test]
fn lists_of_one_kind_nest_by_depth() {
    check(
        None,
        "0|1.|Open => 1
        1|1.|the lid => 1 1
        0|2.|Fill => 2
        1|-|slowly => 2
        1|1.|with water => 2 1
        1|2.|and salt => 2 2
        0||Then wait. => 2
        0|-|Another list =>",
    );
}

#[test]
fn what_only_looks_like_a_label_is_none() {
    for line in
        ["A. Nowak", "2.1 million came", "2024. Rok", "25. Pułk", "§ 1 stosuje się", "np. to"]
    {
        check(None, &format!("{line} =>"));
    }
}

#[test]
fn quoted_labels_belong_to_another_act() {
    check(
        Some(1),
        "0|1)|art. 5 otrzymuje brzmienie: => 1)
        „Art. 5. § 1. Rada „Zgoda” zbiera: => 1)
        0|1)|składki, => 1)
        0|2)|dary. => 1)
        § 2. Rada działa jawnie.”; => 1)
        0|2)|uchyla się art. 6. => 2)",
    );
}

#[test]
fn a_missed_label_leaves_no_false_clause() {
    check(
        Some(1),
        "§ 1. Pierwszy. § 1¹. Wtrącony: =>
        0|1)|punkt. =>
        § 2. Drugi. => § 2
        Trzeci, bez numeru. =>
        § 4. Czwarty. => § 4
        § 5. Piąty: => § 5
        0|1)|punkt. => § 5 1)
        0|1)|punkt szóstego. =>",
    );
}
