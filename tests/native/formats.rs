use glam::DVec3;
use orbweft::formats::{Family, ParticleFile, ParticleTable, SetKind, table, tipsy};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::assert_mentions;

fn read(bytes: impl AsRef<[u8]>) -> orbweft::Result<ParticleTable> {
    ParticleFile::read("t.csv", bytes.as_ref()).map(|file| file.table)
}

fn two_particles() -> ParticleTable {
    let mut table = ParticleTable::default();
    table.push(1.5, DVec3::new(1.0, 2.0, 3.0), DVec3::new(4.0, 5.0, -6.0));
    table.push(0.0, DVec3::new(0.25, 0.0, 1e3), DVec3::new(7.0, 8.0, 9.0));
    table
}

#[test]
fn tables_read_alike_however_they_were_saved() {
    for text in [
        "mass,x,y,z,vx,vy,vz\n1.5,1,2,3,4,5,-6\n0,0.25,0,1e3,7,8,9\n",
        "1.5 1 2 3 4 5 -6\n0 0.25 0 1e3 7 8 9",
        "1.5, 1, 2, 3, 4, 5, -6\r0, 0.25, 0, 1e3, 7, 8, 9\r",
        "2\n  1.5D0  1 2 3 4 5 -6 # first\n\n0\t0.25 0 1.0d+03 7 8 9\n",
        "\u{feff}MASS;X;Y;Z;Vx;Vy;Vz\r\n1,5;1;2;3;4;5;-6\r\n;;;;;;\r\n0;0,25;0;1000;7;8;9\r\n",
        "1,5;1;2;3;4;5;-6\n0;0,25;0;1000;7;8;9",
        "Run 2 of 2024, 3, 4\n\n# note, \"unclosed\nm\tx\ty\tz\tvx\tvy\tvz\n1.5\t1\t2\t3\t4\t5\t-6\n0\t.25\t0\t1e3\t7\t8\t9",
        "name,v_z,vel y,vx [km/s],pos_z,y,x (kpc),M,v\n\"a, b\",-6,5,4,3,2,1,1.5,0\n,9,8,7,1e3,0,0.25,0,\n",
        "# x y z vx vy vz mass\n1 2 3 4 5 -6 1.5\n0.25 0 1e3 7 8 9 0\n",
        "# Columns: x y z vx vy vz mass\n1 2 3 4 5 -6 1.5\n0.25 0 1e3 7 8 9 0\n",
        "# x y z vx vy vz m (units: SI)\n1 2 3 4 5 -6 1.5\n0.25 0 1e3 7 8 9 0\n",
        "# x y z vx vy vz m (units: kg m s)\n# x y z : kpc\n# x y z in kpc: see paper\n1 2 3 4 5 -6 1.5\n0.25 0 1e3 7 8 9 0\n",
        "# Positions in m: x y z vx vy vz mass\n# x y z are in kpc\n1 2 3 4 5 -6 1.5\n0.25 0 1e3 7 8 9 0\n",
        "# Plummer M = 1: m x y z vx vy vz\n1.5 1 2 3 4 5 -6\n0 0.25 0 1e3 7 8 9\n",
        "# 1:x 2:y 3:z 4:vx 5:vy 6:vz 7:m\n1 2 3 4 5 -6 1.5\n0.25 0 1e3 7 8 9 0\n",
        "id,mass [1e10 Msun],x,y,z,dx/dt,dy/dt,dz/dt\n\"#1\",1.5,1,2,3,4,5,-6\n\"# a, b\",,\n\"#2\",0,0.25,0,1e3,7,8,9\n",
        "mass,x,y,z,vx,vy,vz\nkg,m,m,m,m/s,m/s,\n1.5,1,2,3,4,5,-6\n0,0.25,0,1e3,7,8,9\n",
        "# m [kg] x (m) y (m) z (m) vx [m/s] vy [m/s] vz [m/s]\n1.5 1 2 3 4 5 -6\n0 0.25 0 1e3 7 8 9\n",
        "# x y z are in kpc\n1.5 1 2 3 4 5 \u{2212}6\n0 0.25 0 1e3 7 8 9\n",
        "\"m\",\"x\",\"y\",\"z\",\"vx\",\"vy\",\"vz\",\n\"1,5\",1,2,3,4,5,-6,\n0,\"0,25\",0,1e3,7,8,9,\n",
        "m,x,y,z,vx,vy,vz # SI\n1.5,1,2,3,4,5,-6 # first, \"a\n# b,\"c\n0,0.25,0,1e3,7,8,9\n",
        "```csv\nid,m,x,y,z,vx,vy,vz\n\"two\nlines\",1.5,1,2,3,4,5,-6\nNo # 5\",0,0.25,0,1e3,7,8,9\n```\n",
        "id m x y z vx vy vz\n\"Alpha \"\"Cen\"\"\" 1.5\u{a0}1 2 3 4 5 -6 \nb 0 0.25 0 1e3 7 8 9\t\n",
        "m | x | y | z | vx | vy | vz\n--|--|--|--|--|--|--\n1.5 | 1 | 2 | 3 | 4 | 5 | -6\n0 | 0.25 | 0 | 1e3 | 7 | 8 | 9",
    ] {
        assert_eq!(read(crate::oversized::gzip(text.as_bytes())), read(text));
        assert_eq!(read(text), Ok(two_particles()), "{text:?}");
    }
}

#[test]
fn a_table_without_velocities_is_at_rest() {
    assert_eq!(read("id,mass,x,y,z\n7,2,1,1,1").unwrap().velocities, [DVec3::ZERO]);
}

#[test]
fn a_bad_table_is_refused_with_its_place_and_cause() {
    let header = "mass,x,y,z,vx,vy,vz\r\n\r\n1,0,0,0,0,0,0\r\n";
    for (text, parts) in [
        (format!("{header}1,NaN,0,0,0,0,0\r\n"), ["line 4", "not finite"]),
        (format!("{header}1,0,0,0,1e999,0,0"), ["line 4", "velocity"]),
        (format!("{header}# c\n-1,0,0,0,0,0,0\n1,0,0,0,0,0,0"), ["line 5", "negative"]),
        (format!("{header}1,0,0"), ["line 4", "truncated"]),
        (format!("{header}1,0,5,0,0,0,0,0"), ["line 4", "8 values"]),
        (format!("{header}1,0,,0,0,0,0"), ["line 4", "y is empty"]),
        (format!("{header}#DIV/0!,0,0,0,0,0,0"), ["line 4", "`#DIV/0!`"]),
        (format!("{header}\"1,0,0,0,0,0,0\n1,0,0,0,0,0,\"0\""), ["line 4", "not a number"]),
        ("mass,x,y,z\n".into(), ["line 1", "no particles"]),
        ("1 0 0 0 0 0 oops\n1 0 0 0 0 0 0".into(), ["line 1", "`oops`"]),
        ("1 0 0 0 0 0 0 0".into(), ["line 1", "8 values"]),
        ("mas,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0".into(), ["`mass`", "`mas`"]),
        ("mass,x,y,z,vx,vy,vzz\n1,0,0,0,0,0,0".into(), ["`vz`", "`vzz`"]),
        ("mass,x,y,z,px,py,pz\n1,0,0,0,0,0,0".into(), ["line 1", "`vx`"]),
        ("mass,x,y,z,p1,p2,p3\n1,0,0,0,0,0,0".into(), ["line 1", "`vx`"]),
        ("id,m,x,y,z\nSun,#REF!,#REF!,#REF!,#REF!\na,1,0,0,0".into(), ["line 2", "`#REF!`"]),
        ("# x y z vx vy vz m id\n1 0 0 0 0 0 0".into(), ["line 2", "truncated"]),
        ("id,m,x,y,z\na,1,0,0,0\nTotal,1,0,0,0".into(), ["line 3", "row of totals"]),
        ("m,mass,x,y,z\n1,1,0,0,0".into(), ["`m`", "both"]),
        ("a,b,c,d,e,f,g\n1,0,0,0,0,0,0".into(), ["line 1", "`mass`"]),
        ("m\tx\ty\tz\n1,234\t0.5\t0\t0".into(), ["line 2", "thousands"]),
        ("m;x;y;z\n1.234;0,5;0;0".into(), ["line 2", "thousands"]),
        (String::new(), ["line 1", "no particles"]),
    ] {
        let error = read(&text).expect_err(&text).to_string();
        assert_mentions(&error, &["t.csv", parts[0], parts[1]]);
    }
}

#[test]
fn a_long_table_keeps_its_order_and_a_late_fault_has_its_line() {
    let rows = |label: &str| (0..30_000).map(|row| format!("{label};{row};1,250;0;0\r\n")).collect::<String>();
    for label in ["a", "\"two\nlines\""] {
        let text = format!("id;m;x;y;z\r\n{}", rows(label));
        assert_mentions(read(&text).unwrap_err(), &["`1,250`", "thousands"]);
        let table = read(format!("{text}z;30000;1,25;0;0")).unwrap();
        assert!(table.iter().zip(0..).all(|((m, x, _), row)| (m, x.x) == (row.into(), 1.25)) && table.len() == 30_001);
        let line = format!("line {}:", text.lines().count() + 1);
        assert_mentions(read(text + "z;kg;m;m;m").unwrap_err(), &[&line, "`kg`"]);
    }
}

fn three_families() -> (ParticleFile, Vec<u8>) {
    let mut table = two_particles();
    table.push(3.0, DVec3::X, DVec3::Y);
    let kinds = [SetKind::Gas, SetKind::Dark, SetKind::Stars];
    let families: Vec<_> = (0..3).map(|i| Family { kind: kinds[i], range: i..i + 1, softening: 0.5 }).collect();
    let mut bytes = Vec::new();
    tipsy::write(&mut bytes, &table, &families, 0.0).unwrap();
    (ParticleFile { table, families }, bytes)
}

#[test]
fn tipsy_reads_in_both_byte_orders_with_or_without_padding() {
    let (file, big) = three_families();
    assert_eq!(big.len(), 32 + 48 + 36 + 44);
    let little: Vec<u8> = big.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    for padded in [big, little] {
        assert_eq!(ParticleFile::read("snapshot.00100", &padded).as_ref(), Ok(&file));
        assert_eq!(ParticleFile::read("snapshot", &[&padded[..28], &padded[32..]].concat()).as_ref(), Ok(&file));
    }
}

#[test]
fn a_bad_tipsy_file_is_refused() {
    let (_, bytes) = three_families();
    let refusal = |bytes: &[u8]| ParticleFile::read("g.tipsy", bytes).unwrap_err();
    for length in 0..bytes.len() {
        assert_mentions(refusal(&bytes[..length]), &["g.tipsy", "truncated"]);
    }
    let with = |at: usize, word: [u8; 4]| [&bytes[..at], &word, &bytes[at + 4..]].concat();
    assert_mentions(refusal(&with(84, f32::NAN.to_be_bytes())), &["particle 2", "not finite"]);
    assert_mentions(refusal(&with(32, (-1f32).to_be_bytes())), &["particle 1", "negative"]);
    assert_mentions(refusal(&with(8, u32::MAX.to_be_bytes())), &["header counts"]);
}

#[test]
fn tipsy_refuses_to_write_what_f32_cannot_hold() {
    let (mut file, _) = three_families();
    file.table.masses[2] = 1e42;
    assert_mentions(tipsy::write(Vec::new(), &file.table, &file.families, 0.0).unwrap_err(), &["particle 3"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn written_tables_read_back_exactly(rows in prop::collection::vec(prop::array::uniform7(any::<f64>()), 1..8)) {
        let mut written = ParticleTable::default();
        rows.iter().for_each(|row| written.push(row[0].abs(), DVec3::from_slice(&row[1..]), DVec3::from_slice(&row[4..])));
        let mut bytes = Vec::new();
        table::write(&mut bytes, &written, &written.positions).unwrap();
        prop_assert_eq!(read(bytes), Ok(written));
    }

    #[test]
    fn any_text_gives_sound_particles_or_an_error(text in "(mass,x,y,z\n)?([-0-9.,;# \t\r\n\"eé]|1,|1 ){0,60}") {
        match read(&text) {
            Ok(table) => prop_assert!(table.iter().all(|(m, x, v)| m >= 0.0 && (m * (x + v)).is_finite())),
            Err(error) => prop_assert!(error.to_string().starts_with("t.csv, line ")),
        }
    }
}
