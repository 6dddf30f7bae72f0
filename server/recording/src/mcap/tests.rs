use std::collections::BTreeMap;
use std::io::Cursor;

use mcap::records::MessageHeader;
use mcap::{Compression, WriteOptions};
use serde_json::{Value, json};

use super::cdr::Definitions;
use super::*;
use crate::fuzz;

const IMU_DEFINITION: &str = "\
uint8 MODE_RAW = 1 # no room
std_msgs/Header header
geometry_msgs/msg/Vector3 angular_velocity
float32[3] linear_acceleration [0, 0, 0]
string<=8[<=2] tags
================================================================================
MSG: std_msgs/Header
builtin_interfaces/Time stamp
string frame_id
================================================================================
MSG: geometry_msgs/Vector3
float64 x\nfloat64 y\nfloat64 z";

/// Big-endian, with padding after the frame's name.
fn imu_message(nanoseconds: u32) -> Vec<u8> {
    let header =
        [&[0; 4], &7u32.to_be_bytes(), &nanoseconds.to_be_bytes(), &5u32.to_be_bytes(), b"imu0", &[0; 4], &[0; 4]];
    let gyro = [0.01f64, 0.02, 0.03].map(f64::to_be_bytes);
    let accel = [0f32, 0.0, 9.75].map(f32::to_be_bytes);
    [header.map(|part| &part[..]).concat(), gyro.concat(), accel.concat(), vec![0; 4]].concat()
}

/// Two cameras of 16×16 grey pixels with `info` added to their camera-info messages, `more` messages, and an IMU.
fn write(options: WriteOptions, info: [Value; 2], more: &[(&str, Value)]) -> Vec<u8> {
    let mut writer = options.create(Cursor::new(Vec::new())).unwrap();
    let imu_schema = writer.add_schema("rig/msg/Imu", "ros2msg", IMU_DEFINITION.as_bytes()).unwrap();
    let mut put = |topic: &str, schema, log_time: u64, data: Vec<u8>| {
        let channel_id =
            writer.add_channel(schema, topic, if schema == 0 { "json" } else { "cdr" }, &BTreeMap::new()).unwrap();
        writer
            .write_to_known_channel(&MessageHeader { channel_id, sequence: 0, log_time, publish_time: 0 }, &data)
            .unwrap();
    };
    for (side, info) in ["right", "left"].into_iter().zip(info) {
        let mut lens = json!({"frame_id": side, "width": 16, "height": 16, "distortion_model": "", "K": [20, 0, 8, 0, 20, 8, 0, 0, 1]});
        lens.as_object_mut().unwrap().extend(info.as_object().cloned().unwrap_or_default());
        put(&format!("/{side}/camera_info"), 0, 0, lens.to_string().into());
        let picture = json!({"frame_id": side, "width": 16, "height": 16, "step": 16, "encoding": "mono8", "data": "gICA".repeat(85) + "gA=="});
        (0..2).for_each(|frame| {
            put(&format!("/{side}/image"), 0, 7_000_000_000 + 20_000_000 * frame, picture.to_string().into())
        });
    }
    more.iter().for_each(|(topic, message)| put(topic, 0, 0, message.to_string().into()));
    (1..4).for_each(|sample| put("/imu", imu_schema, 0, imu_message(5_000_000 * sample)));
    writer.finish().unwrap();
    writer.into_inner().into_inner()
}

fn link(parent: &str, child: &str, x: f64) -> (&'static str, Value) {
    let translation = json!({"x": x, "y": 0, "z": 0});
    let rotation = json!({"x": 0, "y": 0, "z": 0, "w": 1});
    (
        "/tf",
        json!({"parent_frame_id": parent, "child_frame_id": child, "translation": translation, "rotation": rotation}),
    )
}

fn linked(options: WriteOptions) -> Vec<u8> {
    let links = [
        link("world", "head", 1.0),
        link("head", "right", 0.5),
        link("right", "left", -0.25),
        link("head", "imu0", 0.125),
    ];
    write(options, [Value::Null, Value::Null], &[&links[..], &[link("world", "head", 2.0)]].concat())
}

fn open(bytes: &[u8]) -> Result<Streams, Finding> {
    let (_guard, file) = fuzz::file("take.mcap", bytes);
    read(&[&file], &mut Vec::new())
}

/// Each camera's name and x in the head's frame.
fn places(streams: Streams) -> Vec<(String, f64)> {
    let rig = streams.calibration.unwrap().unwrap().rig("");
    rig.cameras.into_iter().map(|camera| (camera.name.clone(), camera.centre().x)).collect()
}

#[test]
fn chunked_or_not_and_however_compressed() {
    let compressed =
        [None, Some(Compression::Zstd), Some(Compression::Lz4)].map(|kind| WriteOptions::new().compression(kind));
    for options in compressed.into_iter().chain([WriteOptions::new().use_chunks(false)]) {
        let streams = open(&linked(options)).unwrap();
        let sample = streams.imu.as_ref().unwrap().samples[1];
        assert_eq!((sample.stamp_ns, sample.gyro_rad_s.z, sample.accel_m_s2.z), (7_010_000_000, 0.03, 9.75));
        assert_eq!(streams.tracks[1].stamps_ns, [7_000_000_000, 7_020_000_000]);
        assert_eq!(places(streams), [("right".into(), 0.375), ("left".into(), 0.125)]);
    }
}

#[test]
fn a_stereo_pair_needs_no_transforms_but_other_cameras_do() {
    let info =
        |across: f64| json!({"R": [1, 0, 0, 0, 1, 0, 0, 0, 1], "P": [20, 0, 8, across, 0, 20, 8, 0, 0, 0, 1, 0]});
    let pair = open(&write(WriteOptions::new(), [info(-5.0), info(0.0)], &[])).unwrap();
    assert_eq!(places(pair), [("right".into(), 0.0), ("left".into(), -0.25)]);
    let moving = [link("left", "right", 0.1), link("left", "right", 0.2)];
    let refusal =
        open(&write(WriteOptions::new(), [info(0.0), info(0.0)], &moving)).unwrap().calibration.unwrap().unwrap_err();
    assert!(refusal.message.contains("no fixed transforms join /right/image and /left/image"), "{refusal}");
}

#[test]
fn a_stereo_pair_that_shares_one_frame_is_set_apart_by_its_projection() {
    let info = |across: f64| json!({"frame_id": "left", "R": [1, 0, 0, 0, 1, 0, 0, 0, 1], "P": [20, 0, 8, across, 0, 20, 8, 0, 0, 0, 1, 0]});
    let links = [link("imu0", "left", 0.5), link("left", "right", 0.25)];
    let pair = open(&write(WriteOptions::new(), [info(-5.0), info(0.0)], &links)).unwrap();
    assert_eq!(places(pair), [("right".into(), 0.75), ("left".into(), 0.5)]);
}

#[test]
fn a_camera_without_pictures_is_told() {
    let lone = [("/top/camera_info", json!({"frame_id": "top", "distortion_model": ""}))];
    let (_guard, file) = fuzz::file("take.mcap", &write(WriteOptions::new(), [Value::Null, Value::Null], &lone));
    let mut findings = Vec::new();
    read(&[&file], &mut findings).unwrap();
    assert!(
        findings[0].code.as_str() == "camera-absent" && findings[0].message.contains("of /top/camera_info."),
        "{findings:?}"
    );
}

/// A panic on the way is what would fail.
fn survives<Outcome>(_: Outcome) -> proptest::test_runner::TestCaseResult {
    Ok(())
}

#[test]
fn no_file_and_no_message_makes_a_reader_panic() {
    for options in [WriteOptions::new().use_chunks(false), WriteOptions::new().calculate_chunk_crcs(false)] {
        fuzz::mutations(&linked(options.emit_summary_records(false)), |bytes| survives(open(bytes)));
    }
    let definitions = Definitions::parse(IMU_DEFINITION);
    fuzz::mutations(&imu_message(1), |bytes| survives(definitions.decode(bytes)));
    fuzz::mutations(IMU_DEFINITION.as_bytes(), |text| {
        survives(Definitions::parse(&String::from_utf8_lossy(text)).decode(&imu_message(1)))
    });
}
