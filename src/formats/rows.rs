//! Splits text into rows of cells, and cells into numbers, the way people really write them.

use std::ops::ControlFlow;

/// What stands between two cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Separator {
    Character(u8),
    Spaces,
}

impl Separator {
    /// Commas come late, because they may be decimal marks.
    pub const ALL: [Self; 5] =
        [Self::Character(b';'), Self::Character(b'|'), Self::Spaces, Self::Character(b'\t'), Self::Character(b',')];

    /// Calls `visit` with the byte offset and the trimmed cells of each row that is neither empty nor a comment.
    pub fn each_row<B>(self, text: &str, mut visit: impl FnMut(usize, &[&str]) -> ControlFlow<B>) -> Option<B> {
        let mut offer = |offset, cells: &[&str]| {
            let blank = cells.iter().all(|cell| cell.is_empty());
            // A stray quote in a comment must not carry off the rows that follow it.
            let remark = || comment(cells[0]).is_some() && !cells.iter().any(|cell| cell.contains(['\n', '\r']));
            if blank || remark() { None } else { visit(offset, cells).break_value() }
        };
        let Self::Character(delimiter) = self else {
            let mut cells = Vec::new();
            return lines(text).find_map(|(offset, line)| {
                cells.clear();
                cells.extend(line.split_whitespace().take_while(|cell| !opens_remark(cell)).map(unquote));
                offer(offset, &cells)
            });
        };
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        let (mut reader, mut record) = (builder.from_reader(text.as_bytes()), csv::StringRecord::new());
        // Flexible records from valid text in memory cannot fail.
        while reader.read_record(&mut record).unwrap_or(false) {
            let cells: Vec<&str> = record.iter().map(|cell| unquote(cell.trim())).collect();
            if let Some(result) = offer(reader.position().byte() as usize - 1, &cells) {
                return Some(result);
            }
        }
        None
    }

    /// The cells of one line, less the empty ones at its end.
    pub fn cells(self, line: &str) -> Vec<String> {
        let owned = |_, cells: &[&str]| ControlFlow::Break(cells[..width(cells)].iter().map(|&c| c.into()).collect());
        self.each_row(line, owned).unwrap_or_default()
    }
}

/// The number of cells up to the last that holds something.
pub(super) fn width(cells: &[&str]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

fn unquote(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// A spreadsheet's failed cell starts with `#` too, but its row is data and must not vanish.
fn opens_remark(text: &str) -> bool {
    const FAILED_CELLS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    text.starts_with('#') && !FAILED_CELLS.iter().any(|cell| text.starts_with(cell))
}

/// The text of a comment line.
pub(super) fn comment(line: &str) -> Option<&str> {
    let is_comment = opens_remark(line) || line.starts_with(['%', '!']) || line.starts_with("//");
    is_comment.then(|| line.trim_start_matches(['#', '%', '!', '/', ' ']))
}

/// Each line that is not blank, with its byte offset.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let filled = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    filled.map(move |line| (line.as_ptr().addr() - text.as_ptr().addr(), line))
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(super) fn line_number(text: &str, offset: usize) -> usize {
    let ends =
        |at: usize| matches!(text.as_bytes()[at..], [b'\n', ..] | [b'\r', ..]) && !text[at..].starts_with("\r\n");
    1 + (0..offset).filter(|&at| ends(at)).count()
}

/// Parses a number, which may have a decimal comma, a Fortran `D` exponent or a typographic minus.
pub(super) fn number(cell: &str) -> Option<f64> {
    let plain = |c| match c {
        ',' => '.',
        'D' | 'd' => 'e',
        '\u{2212}' => '-',
        other => other,
    };
    cell.parse().or_else(|_| cell.chars().map(plain).collect::<String>().parse()).ok()
}

/// Watches a file's numbers for signs that a comma or a point groups thousands.
#[derive(Default)]
pub(super) struct DecimalMarks {
    /// Whether a point, and a comma, was seen where it can only be a decimal mark.
    proven: [bool; 2],
    /// The offset and text of the first number with a point, and with a comma, that reads either way, as `1,234` does.
    doubtful: [Option<(usize, String)>; 2],
}

impl DecimalMarks {
    pub fn see(&mut self, offset: usize, cell: &str) {
        let Some(at) = cell.bytes().position(|byte| byte == b'.' || byte == b',') else { return };
        let mark = usize::from(cell.as_bytes()[at] == b',');
        if self.proven[mark] {
            return;
        }
        let (whole, fraction) = (cell[..at].trim_start_matches(['-', '+']), &cell[at + 1..]);
        let digits = fraction.len() == 3 && fraction.bytes().all(|byte| byte.is_ascii_digit());
        if digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
            self.doubtful[mark].get_or_insert_with(|| (offset, cell.into()));
        } else {
            self.proven[mark] = true;
        }
    }

    /// A number whose meaning the rest of the file does not settle.
    pub fn ambiguous(self) -> Option<(usize, String)> {
        let ([point, comma], [point_proven, comma_proven]) = (self.doubtful, self.proven);
        if comma_proven { point.filter(|_| !point_proven) } else { comma }
    }
}
