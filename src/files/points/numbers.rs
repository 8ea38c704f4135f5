//! One cell as a number: `-12.5`, `-12,5`, `−1.25e1` or `12.5° S`.

/// A finite number, and how it was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub value: f64,
    /// Its decimal mark, if it has one.
    pub mark: Option<char>,
    /// Whether a degree sign follows it.
    pub degrees: bool,
    /// The N, S, E or W that follows it. S and W have made `value` negative.
    pub hemisphere: Option<char>,
}

pub(super) fn parse(cell: &str) -> Option<Number> {
    let finite = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
    let mut number = Number {
        value: 0.0,
        mark: cell.contains('.').then_some('.'),
        degrees: false,
        hemisphere: None,
    };
    if let Some(value) = finite(cell) {
        return Some(Number { value, ..number });
    }

    let mut text = cell;
    if let Some(rest) = text.strip_suffix(['N', 'S', 'E', 'W']) {
        number.hemisphere = text.chars().next_back();
        text = rest.trim_end();
        // In `-12 S` the sign and the letter may or may not mean the same thing.
        text.chars().next().filter(char::is_ascii_digit)?;
    }
    if let Some(rest) = text.strip_suffix('°') {
        (number.degrees, text) = (true, rest.trim_end());
    }
    if let Some((whole, fraction)) = text.split_once(',') {
        let is_digit = |c: char| c.is_ascii_digit();
        (whole.ends_with(is_digit) && fraction.starts_with(is_digit)).then_some(())?;
        number.mark = Some(',');
    }
    let plain = |c| match c {
        ',' => '.',
        '−' => '-',
        _ => c,
    };
    number.value = finite(&text.chars().map(plain).collect::<String>())?;
    if matches!(number.hemisphere, Some('S' | 'W')) {
        number.value = -number.value;
    }
    Some(number)
}

/// Whether a cell belongs among data rather than names: a number, a mistyped one or a missing one.
pub(super) fn is_data(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['+', '-', '−', '–', '.', '(', '[', '~', '\'', '"']);
    digits.starts_with(char::is_numeric) || is_missing(cell)
}

/// Whether a cell is one of the usual stand-ins for a value that is not there.
pub(super) fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 11] = [
        "", ".", "?", "na", "n/a", "nan", "null", "none", "missing", "inf", "infinity",
    ];
    let word = cell.trim_start_matches(['+', '-']);
    let is_word = WORDS.iter().any(|known| word.eq_ignore_ascii_case(known));
    (is_word && !cell.is_empty()) || starts_with_spreadsheet_error(cell)
}

/// Whether text opens with `#N/A`, `#DIV/0!` or their like, in any language.
pub(super) fn starts_with_spreadsheet_error(text: &str) -> bool {
    let word = text.split([',', ';', '\t', ' ']).next().unwrap_or_default();
    word.strip_prefix('#').is_some_and(|code| {
        let shouted = code.starts_with(char::is_uppercase) && !code.contains(char::is_lowercase);
        matches!(code, "N/A" | "NV" | "N/D" | "N/B") || (shouted && code.ends_with(['!', '?']))
    })
}

/// Whether the comma or point in a cell could be grouping thousands, as in `12,345`.
pub(super) fn may_be_grouped(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['+', '-', '−']);
    digits
        .split_once([',', '.'])
        .is_some_and(|(whole, rest)| whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3)
}
