//! OpenDX scalar grids, as APBS, VMD, ARBD and GridDataFormats write them.

use std::io::{self, Write};

use glam::{DMat3, DVec3, UVec3};

use super::grid::{Grid, Lattice, check_value};
use super::rows;
use crate::{Error, Result};

/// The words that open the statements which may follow the values.
const FOOTER: [&str; 4] = ["attribute", "object", "component", "end"];

/// Reads a grid whose values are text, or binary as APBS writes them. `name` goes into error messages.
pub fn read(name: &str, bytes: &[u8]) -> Result<Grid> {
    let mut words = Words::new(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    let grid = Header::read(&mut words).and_then(|header| {
        let lattice = header.lattice()?;
        let count = lattice.node_count();
        let values = if header.is_binary { header.binary(&words, count) } else { text(&mut words, count) };
        Ok(Grid { lattice, values: values? })
    });
    grid.map_err(|cause| Error::input(format!("{name}, line {}", words.line()), cause))
}

/// Writes text that VMD, PyMOL and GridDataFormats read.
pub fn write(mut out: impl Write, grid: &Grid) -> io::Result<()> {
    let Lattice { counts: UVec3 { x, y, z }, origin, basis } = grid.lattice;
    writeln!(out, "object 1 class gridpositions counts {x} {y} {z}")?;
    for (word, vector) in
        [("origin", origin), ("delta", basis.x_axis), ("delta", basis.y_axis), ("delta", basis.z_axis)]
    {
        writeln!(out, "{word} {:?} {:?} {:?}", vector.x, vector.y, vector.z)?;
    }
    writeln!(out, "object 2 class gridconnections counts {x} {y} {z}")?;
    writeln!(out, "object 3 class array type double rank 0 items {} data follows", grid.values.len())?;
    for row in grid.values.chunks(3) {
        row.iter().try_for_each(|value| write!(out, "{value:?} "))?;
        writeln!(out)?;
    }
    out.write_all(
        b"attribute \"dep\" string \"positions\"\nobject \"density\" class field\n\
          component \"positions\" value 1\ncomponent \"connections\" value 2\ncomponent \"data\" value 3\n",
    )
}

/// The words of a file, less its comments and quotation marks.
struct Words<'a> {
    bytes: &'a [u8],
    /// Where the last word ended.
    end: usize,
}

impl<'a> Words<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, end: 0 }
    }

    fn line(&self) -> usize {
        let before = String::from_utf8_lossy(&self.bytes[..self.end]);
        rows::line_number(&before, before.len())
    }

    fn next(&mut self) -> Option<&'a [u8]> {
        // The last two bytes make a no-break space.
        let is_gap = |byte: &u8| byte.is_ascii_whitespace() || b"\"';\x1a\xc2\xa0".contains(byte);
        let mut rest = &self.bytes[self.end..];
        loop {
            rest = &rest[rest.iter().position(|byte| !is_gap(byte))?..];
            if rest[0] != b'#' {
                break;
            }
            rest = &rest[rest.iter().position(|byte| b"\r\n".contains(byte))?..];
        }
        let length = rest.iter().position(|byte| is_gap(byte) || *byte == b'#').unwrap_or(rest.len());
        self.end = self.bytes.len() - rest.len() + length;
        Some(&rest[..length])
    }

    fn keyword(&mut self) -> Option<String> {
        self.next().map(|word| String::from_utf8_lossy(&word[..word.len().min(40)]).to_ascii_lowercase())
    }

    /// The finite number that follows the word `after`.
    fn number(&mut self, after: &str) -> Result<f64, String> {
        let word = self.next().unwrap_or_default();
        let cause = || format!("`{after}` is followed by `{:.40}`, not a finite number", String::from_utf8_lossy(word));
        number(word).filter(|value| value.is_finite()).ok_or_else(cause)
    }

    fn vector(&mut self, after: &str) -> Result<DVec3, String> {
        Ok(DVec3::new(self.number(after)?, self.number(after)?, self.number(after)?))
    }
}

#[derive(Default)]
struct Header {
    counts: Option<UVec3>,
    origin: Option<DVec3>,
    deltas: Vec<DVec3>,
    is_double: bool,
    is_binary: bool,
    is_big_endian: bool,
}

impl Header {
    /// Reads up to `data follows`.
    fn read(words: &mut Words) -> Result<Self, String> {
        // Whatever comes before the first object is a title.
        while words.keyword().ok_or("no grid found: expected OpenDX (`class gridpositions`) or an MRC/CCP4 map")?
            != "gridpositions"
        {}
        let mut header = Self::default();
        loop {
            let word = words.keyword().ok_or("the header ends without `data follows`")?;
            match word.as_str() {
                "counts" => {
                    let counts = Lattice::check_counts(words.vector(&word)?)?;
                    if let Some(other) = header.counts.replace(counts).filter(|other| *other != counts) {
                        return Err(format!("the counts {counts} differ from the earlier {other}"));
                    }
                }
                "origin" => header.origin = Some(words.vector(&word)?),
                "delta" => {
                    header.deltas.push(words.vector(&word)?);
                    if let [x, y, z] = header.deltas[..] {
                        Lattice::check_basis(DMat3::from_cols(x, y, z))?;
                    }
                }
                "items" => {
                    let (items, nodes) = (words.number(&word)?, header.lattice()?.node_count());
                    if items != nodes as f64 {
                        return Err(format!("the array has {items} items, but the counts make {nodes} nodes"));
                    }
                }
                "shape" if words.number(&word)? != 1.0 => return Err("the grid holds vectors, not scalars".into()),
                "double" => header.is_double = true,
                "binary" | "ieee" => header.is_binary = true,
                "msb" => header.is_big_endian = true,
                "follows" => return Ok(header),
                _ => {}
            }
        }
    }

    fn lattice(&self) -> Result<Lattice, String> {
        let [x, y, z] = self.deltas[..] else {
            return Err(format!("the header has {} `delta` lines where 3 are expected", self.deltas.len()));
        };
        Ok(Lattice {
            counts: self.counts.ok_or("the header has no `counts`")?,
            origin: self.origin.ok_or("the header has no `origin`")?,
            basis: DMat3::from_cols(x, y, z),
        })
    }

    fn binary(&self, words: &Words, count: usize) -> Result<Vec<f32>, String> {
        let rest = &words.bytes[words.end..];
        let rest = rest.splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
        let size = if self.is_double { 8 } else { 4 };
        let (data, footer) = rest.split_at_checked(count * size).ok_or_else(|| too_few(rest.len() / size, count))?;
        if Words::new(footer).keyword().is_some_and(|word| !FOOTER.contains(&word.as_str())) {
            return Err(too_many(count));
        }
        let value = |(index, bytes): (usize, &[u8])| {
            let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
            let bits = if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
            let value = if self.is_double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
            check_value(value).map_err(|cause| format!("at binary item {}, {cause}", index + 1))
        };
        data.chunks(size).enumerate().map(value).collect()
    }
}

fn text(words: &mut Words, count: usize) -> Result<Vec<f32>, String> {
    // A header can claim any count, but a value takes two bytes at least.
    let mut values = Vec::with_capacity(count.min(words.bytes.len() / 2));
    while let Some(word) = words.next() {
        match number(word) {
            Some(_) if values.len() == count => return Err(too_many(count)),
            Some(value) => values.push(check_value(value)?),
            None if FOOTER.iter().any(|footer| word.eq_ignore_ascii_case(footer.as_bytes())) => break,
            None => return Err(format!("`{:.40}` is not a number", String::from_utf8_lossy(word))),
        }
    }
    if values.len() == count { Ok(values) } else { Err(too_few(values.len(), count)) }
}

fn too_few(found: usize, count: usize) -> String {
    format!("the data ends after {found} of the header's {count} values")
}

fn too_many(count: usize) -> String {
    format!("the data goes on past the header's {count} values")
}

/// Fortran drops the `E` to make room for a third digit: `1.5-101`.
fn number(word: &[u8]) -> Option<f64> {
    let word = str::from_utf8(word).ok()?.trim_end_matches(',');
    rows::number(word).or_else(|| {
        let (digits, exponent) = word.split_at(word.rfind(['-', '+'])?);
        rows::number(&format!("{digits}e{exponent}")).filter(|_| exponent.len() == 4)
    })
}
