//! TIPSY, the binary snapshot format of PKDGRAV, ChaNGa and Bonsai.
//!
//! A header (time; counts of all, of dimensions, and of gas, dark and star particles; usually four bytes of padding)
//! is followed by one record of `f32` for each particle. Every record starts with mass, position and velocity.

use std::io::{self, Write};

use glam::DVec3;

use super::gzip::has_extension;
use super::{Family, ParticleFile, ParticleTable, SetKind, check_particle};
use crate::{Error, Result};

const HEADER_BYTES: usize = 28;
const PADDING_BYTES: usize = 4;
const TOTAL_AT: usize = 8;
const DIMENSIONS_AT: usize = 12;
const COUNTS_AT: usize = 16;

struct Record {
    kind: SetKind,
    words: usize,
    softening_word: usize,
}

/// In the order that files hold them.
const RECORDS: [Record; 3] = [
    Record { kind: SetKind::Gas, words: 12, softening_word: 9 },
    Record { kind: SetKind::Dark, words: 9, softening_word: 7 },
    Record { kind: SetKind::Stars, words: 11, softening_word: 9 },
];

/// Snapshots often have no extension, so the content counts too.
pub(super) fn recognises(name: &str, bytes: &[u8]) -> bool {
    has_extension(name, &["tipsy"]) || byte_order(bytes).is_some()
}

/// The decoder under which the header says that there are three dimensions.
fn byte_order(bytes: &[u8]) -> Option<fn([u8; 4]) -> u32> {
    match bytes.get(DIMENSIONS_AT..COUNTS_AT)? {
        [0, 0, 0, 3] => Some(u32::from_be_bytes),
        [3, 0, 0, 0] => Some(u32::from_le_bytes),
        _ => None,
    }
}

/// The number of particles that the header gives, if the file could hold them.
pub(super) fn count(bytes: &[u8]) -> usize {
    let total = byte_order(bytes).zip(bytes.get(TOTAL_AT..).and_then(<[u8]>::first_chunk));
    total.map_or(0, |(decode, word)| decode(*word) as usize).min(bytes.len() / (4 * RECORDS[1].words))
}

/// Reads a file of either byte order, with or without padding after its header.
pub(super) fn read(name: &str, bytes: &[u8]) -> Result<ParticleFile> {
    let fail = |cause: String| Err(Error::input(name, cause));
    if bytes.len() < HEADER_BYTES {
        return fail(format!("truncated: {} bytes are less than a TIPSY header", bytes.len()));
    }
    let Some(decode) = byte_order(bytes) else {
        return fail("not a TIPSY file: its header does not give three dimensions in either byte order".into());
    };
    let word = |at: usize| decode([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
    let total = u64::from(word(TOTAL_AT));
    let counts = [0, 1, 2].map(|family| u64::from(word(COUNTS_AT + 4 * family)));
    if counts.iter().sum::<u64>() != total {
        let [gas, dark, stars] = counts;
        return fail(format!("the header counts {total} particles, but {gas} gas, {dark} dark and {stars} star"));
    }

    let body: u64 = RECORDS.iter().zip(counts).map(|(record, count)| 4 * record.words as u64 * count).sum();
    let (size, padded) = (bytes.len() as u64, (HEADER_BYTES + PADDING_BYTES) as u64 + body);
    if size != padded && size != padded - PADDING_BYTES as u64 {
        let fault = if size < padded { "truncated" } else { "too long for single-precision TIPSY" };
        return fail(format!("{fault}: {total} particles take {padded} bytes, and the file has {size}"));
    }

    let mut file = ParticleFile { table: ParticleTable::with_room(total as usize, name)?, families: Vec::new() };
    let mut at = (size - body) as usize;
    // A padded file that lost its last four bytes has the size of an unpadded one, but its first "mass" is padding.
    if at == HEADER_BYTES && total > 0 && !f32::from_bits(word(at)).is_normal() {
        let cause = "truncated, unless it has no padding and its first particle no mass";
        return fail(format!("{cause}: {total} particles take {padded} bytes, and the file has {size}"));
    }
    for (record, count) in RECORDS.iter().zip(counts).filter(|(_, count)| *count > 0) {
        let start = file.table.len();
        let mut softening = 0.0;
        for index in start..start + count as usize {
            let real = |i: usize| f64::from(f32::from_bits(word(at + 4 * i)));
            let vector = |i: usize| DVec3::new(real(i), real(i + 1), real(i + 2));
            let (mass, position, velocity) = (real(0), vector(1), vector(4));
            check_particle(mass, position, velocity)
                .map_err(|cause| Error::input(format!("{name}, particle {}", index + 1), cause))?;
            file.table.push(mass, position, velocity);
            softening += real(record.softening_word);
            at += 4 * record.words;
        }
        // Some programs keep other things in this field.
        let softening = Some(softening / count as f64).filter(|mean| (1e-30..1e30).contains(mean)).unwrap_or(0.0);
        file.families.push(Family { kind: record.kind, range: start..file.table.len(), softening });
    }
    Ok(file)
}

/// Writes standard (big-endian, padded) TIPSY. The format puts gas first, then dark matter, then stars; within a kind
/// the order is kept. A value that `f32` cannot hold is an error.
pub fn write(mut out: impl Write, table: &ParticleTable, families: &[Family], time: f64) -> io::Result<()> {
    let of_kind = |kind| families.iter().filter(move |family| family.kind == kind);
    let counts = RECORDS.map(|record| of_kind(record.kind).map(|family| family.range.len() as u32).sum::<u32>());
    out.write_all(&time.to_be_bytes())?;
    for word in [counts.iter().sum(), 3, counts[0], counts[1], counts[2], 0] {
        out.write_all(&word.to_be_bytes())?;
    }
    for record in &RECORDS {
        for (index, softening) in of_kind(record.kind).flat_map(|f| f.range.clone().map(|i| (i, f.softening))) {
            let mut reals = [0.0; 12];
            reals[0] = table.masses[index];
            table.positions[index].write_to_slice(&mut reals[1..4]);
            table.velocities[index].write_to_slice(&mut reals[4..7]);
            reals[record.softening_word] = softening;
            if let Some(real) = reals.iter().find(|real| real.abs() > f64::from(f32::MAX)) {
                return Err(io::Error::other(format!("particle {}: {real:e} is too large for TIPSY's f32", index + 1)));
            }
            out.write_all(reals.map(|real| (real as f32).to_be_bytes())[..record.words].as_flattened())?;
        }
    }
    Ok(())
}
