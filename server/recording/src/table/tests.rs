use nalgebra::Vector3;
use proptest::prelude::*;
use shared::pose::exp;

use super::*;
use crate::{ImuSample, fuzz};

const HEADER: &str = "#timestamp [ns],w_RS_S_x [rad s^-1],w_RS_S_y [rad s^-1],w_RS_S_z [rad s^-1],\
    a_RS_S_x [m s^-2],a_RS_S_y [m s^-2],a_RS_S_z [m s^-2]";
const START_NS: i64 = 1_700_000_000_123_456_000;

/// A second at 200 Hz of a head that nods at up to `peak_rad_s`, with a gyroscope that is a little off.
fn motion(peak_rad_s: f64) -> Vec<ImuSample> {
    let axis = Vector3::new(0.8, 0.0, 0.6);
    let sample = |index: i64| {
        let phase = 0.025 * index as f64;
        let accel_m_s2 = exp(&(axis * peak_rad_s * phase.sin() / -5.0)) * Vector3::new(0.5, -9.7, 1.4);
        let gyro_rad_s = axis * peak_rad_s * phase.cos() + Vector3::new(0.01, -0.02, 0.005);
        ImuSample { stamp_ns: START_NS + 5_000_000 * index, gyro_rad_s, accel_m_s2 }
    };
    (0..200).map(sample).collect()
}

/// Rows of the time, the gyroscope times `scales[0]` and the accelerometer times `scales[1]`, as `row` joins them.
fn written(samples: &[ImuSample], scales: [f64; 2], row: impl Fn(Vec<String>) -> String) -> String {
    let cells = |sample: &ImuSample| {
        let numbers = [sample.gyro_rad_s * scales[0], sample.accel_m_s2 * scales[1]];
        [sample.stamp_ns.to_string()]
            .into_iter()
            .chain(numbers.iter().flatten().map(|number| format!("{number:.7}")))
            .collect()
    };
    samples.iter().map(|sample| row(cells(sample)) + "\n").collect()
}

fn read_imu(bytes: &[u8]) -> Result<(Vec<ImuSample>, Vec<String>), Finding> {
    let (_guard, file) = fuzz::file("imu.csv", bytes);
    let mut findings = Vec::new();
    let samples = imu::read(Table::open(&file)?, &mut findings)?.samples;
    Ok((samples, findings.into_iter().map(|finding| finding.code.into()).collect()))
}

#[track_caller]
fn assert_reads(text: impl AsRef<[u8]>, expected: &[ImuSample]) -> Vec<String> {
    let start = String::from_utf8_lossy(&text.as_ref()[..300]).into_owned();
    let (samples, codes) = read_imu(text.as_ref()).unwrap_or_else(|refusal| panic!("{refusal}\n{start}"));
    let is_same = |(a, b): (&ImuSample, &ImuSample)| {
        a.stamp_ns == b.stamp_ns && (a.gyro_rad_s - b.gyro_rad_s).norm() + (a.accel_m_s2 - b.accel_m_s2).norm() < 1e-5
    };
    assert!(samples.len() == expected.len() && samples.iter().zip(expected).all(is_same), "{:?}\n{start}", samples[0]);
    codes
}

#[test]
fn tables_read_the_same_however_they_were_saved() {
    let samples = motion(1.0);
    let clean = format!("{HEADER}\n{}", written(&samples, [1.0; 2], |cells| cells.join(",")));
    let forms = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(',', "\t"),
        clean.replace(',', ", ").replace('\n', ",\n") + ",,,,\n\n",
        clean.replace(',', ";").replace('.', ",").replace('-', "\u{2212}"),
        clean.replace(',', "\",\"").replace('\n', "\"\n\"").replacen('#', "\"", 1) + "\"",
        format!("\u{feff}sep=,\nIMU log 7,,,,,,\nRate,200\n\n{}", clean.to_uppercase()),
        format!("# timestamp[ns] w.x w.y w.z a.x a.y a.z\n{}", written(&samples, [1.0; 2], |cells| cells.join("  "))),
        clean.replacen(
            HEADER,
            ",Gyroscope,,,Accelerometer,,\nTime,X,Y,Z,X,Y,Z\nns,rad/s,rad/s,rad/s,m/s²,m/s²,m/s²",
            1,
        ),
        clean.replacen(HEADER, "t,gyroX,gyroY,gyroZ,accX,accY,accZ", 1),
        format!(
            "az,ay,ax,gz,gy,gx,time,temperature\n{}",
            written(&samples, [1.0; 2], |cells| cells.into_iter().rev().collect::<Vec<_>>().join(",") + ",31")
        ),
        clean
            .replacen("#timestamp [ns]", "stamp.sec,stamp.nanosec", 1)
            .replace("\n1700000000", "\n1700000000,")
            .replace("\n1700000001", "\n1700000001,"),
    ];
    for form in forms {
        assert_eq!(assert_reads(form, &samples), [""; 0]);
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_reads(utf16, &samples);
}

#[test]
fn units_follow_from_physics_whatever_the_header_says() {
    let degrees = 1f64.to_degrees();
    let g = 1.0 / 9.80665;
    for peak_rad_s in [0.0, 0.1, 3.0] {
        let samples = motion(peak_rad_s);
        for header in [HEADER, "time,gx,gy,gz,ax,ay,az", ""] {
            for scales in [[1.0, 1.0], [degrees, 1.0], [1.0, g], [degrees, 1e3 * g]] {
                let codes =
                    assert_reads(format!("{header}\n{}", written(&samples, scales, |cells| cells.join(","))), &samples);
                assert_eq!(codes.contains(&"imu-units-inferred".into()), scales != [1.0; 2]);
            }
        }
    }
}

#[test]
fn times_are_read_exactly_in_any_unit() {
    let samples = motion(1.0);
    for (decimals, unit) in [(9, "s"), (6, "ms"), (3, "µs")] {
        let rows = written(&samples, [1.0; 2], |mut cells| {
            cells[0].insert(19 - decimals, '.');
            cells.join(",")
        });
        assert_eq!(assert_reads(format!("{}\n{rows}", HEADER.replace("ns", unit)), &samples), [""; 0]);
        assert_eq!(assert_reads(format!("{HEADER}\n{rows}"), &samples), ["time-unit-inferred"]);
    }
}

#[test]
fn a_few_bad_rows_are_left_out_and_told() {
    let mut samples = motion(1.0);
    let text = format!("{HEADER}\n{}", written(&samples, [1.0; 2], |cells| cells.join(",")));
    samples.pop();
    assert_eq!(assert_reads(&text[..text.len() - 30], &samples), ["imu-rows-skipped"]);
}

#[test]
fn what_is_ambiguous_is_refused_by_name() {
    let samples = motion(1.0);
    let rows = |scales, row: fn(Vec<String>) -> String| written(&samples, scales, row);
    let refused = [
        (rows([1.0, 0.01], |cells| cells.join(",")), HEADER, "imu-units-unknown"),
        (rows([1.0; 2], |cells| cells[..6].join(",")), HEADER, "table-invalid"),
        (rows([1.0; 2], |cells| cells.join(",") + ",1,2,3"), "", "columns-unclear"),
        (rows([1.0; 2], |cells| format!("1.7E+18,{}", cells[1..].join(","))), HEADER, "times-rounded"),
        (rows([1.0; 2], |cells| cells.join(",").replace('-', "(")), HEADER, "table-invalid"),
        (String::new(), HEADER, "table-invalid"),
    ];
    for (rows, header, code) in refused {
        let refusal = read_imu(format!("{header}\n{rows}").as_bytes()).unwrap_err();
        assert!(refusal.code.as_str() == code && refusal.message.contains("imu.csv"), "{refusal}");
    }
}

fn read_stamps(text: &[u8], frames: usize) -> Result<Vec<i64>, Finding> {
    stamps::of_video(Table::new("left.csv", std::io::Cursor::new(text.to_vec()))?, "left.mp4", frames, &mut Vec::new())
}

#[test]
fn stamp_files_read_the_same_however_they_were_saved() {
    let forms = [
        "1980000000\n2000000000\n2020000000",
        "Camera 2\n\ntime\n1,98\n2\n2,02\n",
        "timestamp (ms)\n\"1,980\"\n\"2,000\"\n\"2,020\"\n",
        "Zeit [µs];\n1.980.000;\n2.000.000;\n2.020.000;\n",
        "0 1.98e0\n1 2.00E+00\n2 202e-2\n",
        "frame,exposure_time,host_time_ns,sensor_time_ns\n0,5,1,1980000000\n1,6,7,2000000000\n2,5,9,2020000000",
        "# left camera\n0,1980\n1,2000\n2,2020",
        "right_ts,left_ts\n1.99,1.98\n2.01,2.0\n2.03,2.02",
        "# timecode format v2\n1980.000\n2020.000\n2000.000\n2000.000\n",
    ];
    for form in forms {
        assert_eq!(read_stamps(form.as_bytes(), 3), Ok(vec![1_980_000_000, 2_000_000_000, 2_020_000_000]), "{form}");
    }
}

#[test]
fn stamp_files_that_could_mislead_are_refused() {
    let refused = [
        ("frame\n0\n1\n2\n3", "columns-unclear"),
        ("time_a,time_b\n0.1,0.2\n0.2,0.3\n0.3,0.4\n0.4,0.5", "columns-unclear"),
        ("PK\x03\x04\n0.1\n0.2\n0.3\n0.4", "table-invalid"),
        ("time\n0.1\n0.2\n0.3", "stamps-mismatch"),
        ("time\n0.1\n0.2\nabout 0.3\n0.4", "table-invalid"),
        ("time\n100.1\n100.2\n0\n100.4", "table-invalid"),
    ];
    for (text, code) in refused {
        assert_eq!(
            read_stamps(text.as_bytes(), 4).map_err(|refusal| refusal.code.to_string()),
            Err(code.into()),
            "{text}"
        );
    }
}

#[test]
fn a_fault_is_told_by_its_line() {
    for (end, last) in [("\n", "\n"), ("\r\n", "\r\n"), ("\n", ""), ("\r\n", "")] {
        let text = ["time", "0.1", "", "0.2", "", "x3"].join(end) + last;
        assert!(read_stamps(text.as_bytes(), 3).unwrap_err().message.contains("line 6 has"), "{text:?}");
    }
}

#[test]
fn no_table_makes_a_reader_panic_or_gives_samples_out_of_order() {
    let rows = written(&motion(1.0)[..8], [1.0; 2], |cells| cells.join(","));
    for text in [format!("{HEADER}\n{rows}"), rows.replace(',', " "), "time\n1,98\n2\n2,02\n".into()] {
        fuzz::mutations(text.as_bytes(), |bytes| {
            let samples = read_imu(bytes).map_or(Vec::new(), |(samples, _)| samples);
            prop_assert!(samples.is_sorted_by(|a, b| a.stamp_ns < b.stamp_ns));
            prop_assert!(
                samples
                    .iter()
                    .all(|sample| sample.accel_m_s2.norm().is_finite() && sample.gyro_rad_s.norm().is_finite())
            );
            prop_assert!(
                [3, 8].iter().all(|&frames| read_stamps(bytes, frames).is_ok_and(|stamps| stamps.is_sorted())
                    || read_stamps(bytes, frames).is_err())
            );
            Ok(())
        });
    }
}
