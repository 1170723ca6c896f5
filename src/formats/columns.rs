//! Finds where a particle table starts and which of its columns is which.

use super::hint;
use super::rows::{Separator, comment};
use super::text::{Fault, excerpt, head, lines, number, until};

/// The columns that a table supplies, in the order of bare rows.
pub(super) const NAMES: [&str; 7] = ["mass", "x", "y", "z", "vx", "vy", "vz"];

/// Other names for each of [`NAMES`], in lower case and without punctuation.
const ALIASES: [&[&str]; 7] = [
    &["m", "masses"],
    &["posx", "xpos", "positionx", "xposition", "rx", "qx", "pos0", "position0"],
    &["posy", "ypos", "positiony", "yposition", "ry", "qy", "pos1", "position1"],
    &["posz", "zpos", "positionz", "zposition", "rz", "qz", "pos2", "position2"],
    &["velx", "xvel", "velocityx", "xvelocity", "xdot", "dxdt", "u", "vel0", "velocity0"],
    &["vely", "yvel", "velocityy", "yvelocity", "ydot", "dydt", "v", "vel1", "velocity1"],
    &["velz", "zvel", "velocityz", "zvelocity", "zdot", "dzdt", "w", "vel2", "velocity2"],
];

/// How to read a table's rows.
pub(super) struct Layout<'a> {
    pub separator: Separator,
    /// The text from which all is data.
    pub body: &'a [u8],
    /// The number of cells in a row.
    pub width: usize,
    /// The cell of each of [`NAMES`]. Velocities may be absent, all together.
    pub cells: [Option<usize>; 7],
    /// The header, if there is one.
    names: Vec<&'a [u8]>,
}

/// One line, split in the way that makes most sense of it.
struct Line<'a> {
    text: &'a [u8],
    separator: Separator,
    cells: Vec<&'a [u8]>,
    /// How many cells made sense.
    score: usize,
}

impl<'a> Line<'a> {
    /// `content` is the part of the line `text` that counts.
    fn split(text: &'a [u8], content: &'a [u8], makes_sense: fn(&[u8]) -> bool) -> Self {
        let split = |separator: Separator| {
            let mut cells = separator.cells(content);
            // In "mass [kg] x [m]" the units are no columns.
            cells.retain(|cell| separator != Separator::SPACES || !matches!(cell, [b'[', .., b']'] | [b'(', .., b')']));
            // In "1, 2, 3" the spaces are not the separator.
            let is_whole = |cell: &[u8]| !matches!(cell, [.., b',' | b';']) && !cell.contains(&b'\t');
            let score = cells.iter().filter(|cell| is_whole(cell) && makes_sense(cell)).count();
            Self { text, separator, cells, score }
        };
        let [first, rest @ ..] = Separator::ALL.map(split);
        rest.into_iter().fold(first, |best, other| if other.score >= best.score { other } else { best })
    }

    /// The ways to read a comment as a header: whole, or after a label such as "Columns:".
    fn headers_in(text: &'a [u8], comment: &'a [u8]) -> impl Iterator<Item = Self> {
        let remark =
            comment.windows(2).rposition(|pair| pair == b" (").filter(|_| comment.trim_ascii_end().ends_with(b")"));
        let names = &comment[..remark.unwrap_or(comment.len())];
        let [whole, labelled] = [names, until(names, |byte| byte == b':').1.get(1..).unwrap_or_default()]
            .map(|content| Self::split(text, content, |cell| column(cell).is_some()));
        let is_prose = names.contains(&b':') && !whole.is_convincing();
        [whole].into_iter().filter(move |_| !is_prose).chain([labelled]).filter(|line| line.score >= 3)
    }

    fn is_convincing(&self) -> bool {
        self.score >= 3 && 2 * self.score > self.cells.len()
    }

    /// The file's text from the start of this line.
    fn onward(&self, file: &'a [u8]) -> &'a [u8] {
        &file[self.text.as_ptr().addr() - file.as_ptr().addr()..]
    }
}

impl<'a> Layout<'a> {
    pub fn find(text: &'a [u8]) -> Result<Self, Fault> {
        let (mut first_row, mut commented, mut title) = (None, Vec::new(), None);
        let (head, within) = head(text);
        let is_whole = |line: &&[u8]| head.len() == text.len() || line.as_ptr_range().end != head.as_ptr_range().end;
        // Three cells take five bytes.
        for line in lines(head).filter(is_whole).filter(|line| line.len() >= 5) {
            if let Some(comment) = comment(line.trim_ascii_start()) {
                commented.extend(Line::headers_in(line, comment));
                continue;
            }
            let names = Line::split(line, line, |cell| column(cell).is_some());
            if names.is_convincing() || names.score >= 4 && Self::named(&names, text).is_ok() {
                return Self::named(&names, text);
            }
            let numbers = Line::split(line, line, |cell| number(cell).is_some());
            if numbers.is_convincing() {
                let is_complete = numbers.score >= NAMES.len();
                first_row.get_or_insert(numbers);
                if is_complete {
                    break;
                }
            } else if first_row.is_none() && !names.cells.is_empty() {
                title = Some(names);
            }
        }

        let Some(row) = first_row else {
            let cause = format!("no particles found{within}: expected UTF-8 text with the columns {}", NAMES.join(" "));
            return Err(Fault::at(text, cause));
        };
        let (separator, width, body) = (row.separator, row.cells.len(), row.onward(text));
        // The last that fits counts. If none does, one that nearly does says why.
        let fitting = commented.iter().rfind(|it| it.cells.len() == width && Self::named(it, text).is_ok());
        if let Some(header) = fitting.or(commented.iter().rfind(|it| it.cells.len() == width || it.score >= 7)) {
            return Ok(Self { separator, body, ..Self::named(header, text)? });
        }
        // A line that is as wide as the rows is a header, even if its names are strange.
        let title = title.map(|title| Line { cells: separator.cells(title.text), separator, ..title });
        if let Some(header) = title.filter(|title| title.cells.len() == width) {
            return Self::named(&header, text);
        }
        if width != NAMES.len() {
            let cause = format!("{width} values, but a row without a header is the 7 values {}", NAMES.join(" "));
            return Err(Fault::at(body, cause));
        }
        Ok(Self { separator, body, width, cells: std::array::from_fn(Some), names: Vec::new() })
    }

    /// The cell of any column, by its name.
    pub fn cell_of(&self, name: &str) -> Result<usize, Fault> {
        let wanted = simplified(name.as_bytes());
        let cause = || no_column(name, self.names.iter().copied());
        self.names.iter().position(|other| simplified(other) == wanted).ok_or_else(|| Fault::at(self.body, cause()))
    }

    fn named(header: &Line<'a>, text: &'a [u8]) -> Result<Self, Fault> {
        let names = &header.cells;
        let fail = |cause| Err(Fault::at(header.text, cause));
        // Beside velocities with fuller names, `v` is a speed and `u` a heat.
        let is_letter = |name: &[u8]| simplified(name).len() == 1;
        let named_in_full = names.iter().any(|name| column(name) >= Some(4) && !is_letter(name));
        let mut cells: [Option<usize>; 7] = [None; 7];
        let mut unknown = Vec::new();
        for (cell, &name) in names.iter().enumerate() {
            match column(name) {
                None => unknown.push(name),
                Some(4..) if named_in_full && is_letter(name) => {}
                Some(which) => {
                    if let Some(other) = cells[which].replace(cell) {
                        let [first, second] = [names[other], name].map(excerpt);
                        return fail(format!("columns `{first}` and `{second}` both give {}", NAMES[which]));
                    }
                }
            }
        }

        let moving = cells[4..].iter().any(Option::is_some) || unknown.iter().any(|name| may_be_velocity(name));
        let needed = if moving { 7 } else { 4 };
        if let Some(missing) = cells[..needed].iter().position(Option::is_none) {
            let cause = no_column(NAMES[missing], unknown.iter().copied());
            return fail(format!("{cause}; the columns are {}", NAMES.join(" ")));
        }
        let body = &header.onward(text)[header.text.len()..];
        Ok(Self { separator: header.separator, body, width: names.len(), cells, names: names.clone() })
    }
}

fn no_column<'a>(name: &str, others: impl Iterator<Item = &'a [u8]>) -> String {
    let mut others = others.filter_map(|other| str::from_utf8(other).ok());
    format!("no column is named `{name}`{}", hint("column", name, &mut others))
}

/// A header cell without its case, its punctuation, any unit in brackets and any number such as that of `2:x`.
fn simplified(name: &[u8]) -> String {
    let name = until(name, |byte| !byte.is_ascii_digit()).1.strip_prefix(b":").unwrap_or(name);
    let name = match until(name, |byte| byte == b'(' || byte == b'[') {
        (_, [_, b'0'..=b'2', b']' | b')', ..]) => name,
        (bare, _) => bare,
    };
    name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}

/// Which of [`NAMES`] a header cell is.
fn column(name: &[u8]) -> Option<usize> {
    let name = simplified(name);
    (0..NAMES.len()).find(|&which| NAMES[which] == name || ALIASES[which].contains(&name.as_str()))
}

/// Whether ignoring a column might leave at rest particles that were meant to move.
fn may_be_velocity(name: &[u8]) -> bool {
    let name = simplified(name);
    let is_axis = name.ends_with('x') && !matches!(name.as_str(), "ax" | "fx" | "index" | "idx");
    is_axis || name.starts_with(['v', 'x']) || name == "p1" || name.contains("speed")
}
