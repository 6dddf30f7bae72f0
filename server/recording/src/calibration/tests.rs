use nalgebra::{Point3, Vector3};
use proptest::prelude::*;
use shared::lens::LensModel;

use super::*;
use crate::fuzz;

/// One rig in every format: 640×480 fisheyes, the second 0.1 m to the right of the first, which is turned a quarter
/// about the IMU's z and sits 0.01, 0.02 and 0.03 m along its axes. Its clock is 2 ms behind the IMU's, where a format says.
const FILES: [(&str, &str); 7] = [
    (
        "Kalibr or OpenVINS",
        "\
right_eye:
  T_cam_imu: [[0, 1, 0, -0.02], [-1, 0, 0, 0.01], [0, 0, 1, -0.03], [0, 0, 0, 1]]
  camera_model: pinhole
  distortion_model: equidistant
  distortion_coeffs: [0.02, -0.01, 3.e-03, -4e-4]
  intrinsics: [250, 250, 321, 239]
  resolution: [640, 480]
  timeshift_cam_imu: 0.002
left_eye:
  T_cn_cnm1: [[1, 0, 0, -0.1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
  camera_model: Pinhole
  distortion_model: equidistant
  distortion_coeffs: [0.02, -0.01, 0.003, -0.0004]
  intrinsics: ['250', 250, 321, 239]
  resolution: [640.0, 480]
",
    ),
    (
        "Kalibr or OpenVINS",
        "\
%YAML:1.0 # for OpenCV
cam1: &lens
  T_imu_cam: [[0, -1, 0, 0.01], [1, 0, 0, 0.12], [0, 0, 1, 0.03], [0, 0, 0, 1]]
  camera_model: pinhole
  distortion_model: equidistant
  distortion_coeffs: [0.02, -0.01, 0.003, -0.0004]
  intrinsics: [250, 250, 321, 239]
  resolution: [640, 480]
  timeshift_cam_imu: 0.002
cam0:
  <<: *lens
  T_imu_cam: [[0, -1, 0, 0.01], [1, 0, 0, 0.02], [0, 0, 1, 0.03], [0, 0, 0, 1]]
",
    ),
    (
        "Basalt",
        r#"{"value0": {
"T_imu_cam": [{"px": 0.01, "py": 0.02, "pz": 0.03, "qx": 0, "qy": 0, "qz": 0.7071068, "qw": 0.7071068},
              {"px": 0.01, "py": 0.12, "pz": 0.03, "qx": 0, "qy": 0, "qz": 0.7071068, "qw": 0.7071068}],
"intrinsics": [
  {"camera_type": "kb4", "intrinsics": {"fx": 250, "fy": 250, "cx": 321, "cy": 239, "k1": 0.02, "k2": -0.01, "k3": 0.003, "k4": -0.0004}},
  {"camera_type": "kb4", "intrinsics": {"fx": 250, "fy": 250, "cx": 321, "cy": 239, "k1": 0.02, "k2": -0.01, "k3": 0.003, "k4": -0.0004}}],
"resolution": [[640, 480], [640, 480]], "cam_time_offset_ns": 2000000}}"#,
    ),
    (
        "ORB-SLAM3",
        "\
%YAML:1.0
Camera.type: \"KannalaBrandt8\"
Camera1.fx: 250\nCamera1.fy: 250\nCamera1.cx: 321\nCamera1.cy: 239
Camera1.k1: 0.02\nCamera1.k2: -0.01\nCamera1.k3: 0.003\nCamera1.k4: -0.0004
Camera2.fx: 250\nCamera2.fy: 250\nCamera2.cx: 321\nCamera2.cy: 239
Camera2.k1: 0.02\nCamera2.k2: -0.01\nCamera2.k3: 0.003\nCamera2.k4: -0.0004
Camera.width:640\nCamera.height: 480\nViewer.PointSize:2\nViewer.PointSize:3
Stereo.T_c1_c2: !!opencv-matrix
\trows: 3
\tdata:[1, 0, 0, 0.1,
0, 1, 0, 0,  0, 0, 1, 0]
IMU.T_b_c1: !!opencv-matrix
  data: [0, -1, 0, 0.01,  1, 0, 0, 0.02,  0, 0, 1, 0.03,  0, 0, 0, 1]
",
    ),
    (
        "OKVIS2",
        "\
%YAML:1.0
cameras:
  - {T_SC:
     [0, -1, 0, 0.01,  1, 0, 0, 0.02,  0, 0, 1, 0.03,  0, 0, 0, 1],
     image_dimension: [640, 480], distortion_coefficients: [0.02, -0.01, 0.003, -0.0004],
     distortion_type: equidistant, focal_length: [250, 250], principal_point: [321, 239]}
  - {T_SC: [0, -1, 0, 0.01,  1, 0, 0, 0.12,  0, 0, 1, 0.03,  0, 0, 0, 1],
     image_dimension: [640, 480], distortion_coefficients: [0.02, -0.01, 0.003, -0.0004],
     distortion_type: equidistant, focal_length: [250, 250], principal_point: [321, 239]}
camera_parameters:
  image_delay: -0.002
",
    ),
    (
        "EuRoC",
        "\
sensor_type: camera
T_BS: {rows: 4, cols: 4, data: [0, -1, 0, 0.01,  1, 0, 0, 0.02,  0, 0, 1, 0.03,  0, 0, 0, 1]}
resolution: [640, 480]
camera_model: pinhole
intrinsics: [250, 250, 321, 239]
distortion_model: equidistant
distortion_coefficients: [0.02, -0.01, 0.003, -0.0004]
",
    ),
    (
        "Project Aria",
        r#"{"CameraCalibrations": [
  {"Label": "camera-slam-left", "T_Device_Camera": {"Translation": [0, 0, 0], "UnitQuaternion": [1, [0, 0, 0]]},
   "Projection": {"Name": "FisheyeRadTanThinPrism", "Params": [250, 321, 239, 0.02, -0.01, 0.003, -0.0004, 0, 0, 0, 0, 0, 0, 0, 0]}},
  {"Label": "camera-slam-right", "T_Device_Camera": {"Translation": [0.1, 0, 0], "UnitQuaternion": [1, [0, 0, 0]]},
   "Projection": {"Name": "KannalaBrandtK3", "Params": [250, 250, 321, 239, 0.02, -0.01, 0.003, -0.0004]}}],
"ImuCalibrations": [
  {"Label": "imu-right", "T_Device_Imu": {"Translation": [0.1, 0, 0], "UnitQuaternion": [1, [0, 0, 0]]}},
  {"Label": "imu-left", "T_Device_Imu": {"Translation": [-0.02, 0.01, -0.03], "UnitQuaternion": [0.7071068, [0, 0, -0.7071068]]}}]}"#,
    ),
];

fn parse(text: &str) -> Calibration {
    Calibration::parse("rig", text).unwrap().unwrap()
}

fn refusal(text: &str) -> String {
    Calibration::parse("rig", text).unwrap_err().message
}

#[test]
fn every_format_gives_the_same_rig() {
    let lens = Lens::new([250.0; 2], [321.0, 239.0], LensModel::KannalaBrandt { k: [0.02, -0.01, 0.003, -0.0004] });
    for (format, text) in FILES {
        let calibration = parse(text);
        assert_eq!((calibration.format, calibration.cameras.len()), (format, if format == "EuRoC" { 1 } else { 2 }));
        assert_eq!(
            calibration.cameras[0].shift_ns,
            if text.contains("0.002") || text.contains("2000000") { 2_000_000 } else { 0 }
        );
        for (camera, x) in calibration.rig("imu.csv").cameras.iter().zip([0.3, 0.2]) {
            let residual = camera.project(&Point3::new(-0.19, 0.32, 0.13)).unwrap()
                - lens.project(&Vector3::new(x, 0.2, 0.1)).unwrap();
            assert!(residual.norm() < 1e-6 && camera.size_px == [640, 480], "{format}: {camera:?}");
        }
    }
}

#[test]
fn the_imu_is_chosen_by_the_name_of_its_table() {
    assert_eq!(parse(FILES[6].1).rig("IMU_right.csv").cameras[1].centre(), Point3::origin());
}

#[test]
fn each_lens_takes_its_terms_in_its_tool_s_order() {
    let model = |projection: &str, distortion: &str, own: &str, terms: &str| {
        let lens = format!("camera_model: {projection}, distortion_model: {distortion}, distortion_coeffs: [{terms}]");
        let calibration =
            parse(&format!("cam0: {{{lens}, intrinsics: [{own} 250, 250, 321, 239], resolution: [640, 480]}}"));
        calibration.cameras[0].camera.lens.intrinsics().model
    };
    let k = [0.1, 0.2, 0.5, 0.6, 0.7, 0.8];
    let p = [0.003, 0.004];
    assert_eq!(model("pinhole", "none", "", ""), LensModel::PINHOLE);
    assert_eq!(
        model("pinhole", "radtan", "", "0.1, 0.2, 0.003, 0.004, 0.5, 0.6, 0.7, 0.8"),
        LensModel::RadialTangential { k, p }
    );
    assert_eq!(
        model("omni", "radtan", "1.5,", "0.1, 0.2, 0.003, 0.004"),
        LensModel::Unified { xi: 1.5, k: [0.1, 0.2], p }
    );
    assert_eq!(model("omni", "none", "1.5,", ""), LensModel::Unified { xi: 1.5, k: [0.0; 2], p: [0.0; 2] });
    assert_eq!(model("ds", "none", "-0.2, 0.6,", ""), LensModel::DoubleSphere { xi: -0.2, alpha: 0.6 });
    assert_eq!(model("eucm", "none", "0.6, 1.1,", ""), LensModel::ExtendedUnified { alpha: 0.6, beta: 1.1 });
}

#[test]
fn orb_slam_s_rectified_pairs_have_a_baseline() {
    let lens =
        "Camera.fx: 400\nCamera.fy: 400\nCamera.cx: 320\nCamera.cy: 240\nCamera.width: 640\nCamera.height: 480\n";
    let side = |side: &str, across: i32| {
        let projection = format!("[400, 0, 320, {across}, 0, 400, 240, 0, 0, 0, 1, 0]");
        let keys = [
            ("K", "[450, 0, 320, 0, 450, 240, 0, 0, 1]"),
            ("D", "[-0.2, 0, 0, 0, 0]"),
            ("width", "640"),
            ("height", "480"),
        ];
        let keys = keys.into_iter().chain([("R", "[1, 0, 0, 0, 1, 0, 0, 0, 1]"), ("P", &projection)]);
        keys.map(|(key, value)| format!("{side}.{key}: {value}\n")).collect::<String>()
    };
    for (more, focal_px) in [
        ("Camera.type: Rectified\nStereo.b: 0.1", 400.0),
        ("Camera.bf: 40", 400.0),
        (&(side("LEFT", 0) + &side("RIGHT", -40)), 450.0),
    ] {
        let second = &parse(&format!("{lens}{more}")).rig("").cameras[1];
        assert_eq!((second.centre(), second.lens.intrinsics().focal_px[0]), (Point3::new(0.1, 0.0, 0.0), focal_px));
    }
}

#[test]
fn transforms_that_fit_the_chain_only_if_inverted_are_inverted() {
    let chain = "  T_cn_cnm1: [[1, 0, 0, -0.1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]\n";
    let text = FILES[1].1.replace("cam1: &lens\n", &format!("cam1: &lens\n{chain}"));
    let sound = parse(&text);
    let mistaken = parse(&text.replace("T_imu_cam", "T_cam_imu"));
    assert_eq!((sound.findings(), mistaken.findings().unwrap().code.as_str()), (None, "extrinsics-inverted"));
    assert!((sound.rig("").cameras[1].centre() - mistaken.rig("").cameras[1].centre()).norm() < 1e-12);
}

#[test]
fn a_fault_is_told_by_its_place() {
    let faults = [
        ("[250, 250, 321, 239]", "[250, 250, 321]", "right_eye.intrinsics has 3 numbers"),
        ("[250, 250, 321, 239]", "[250, 250, n/a, 239]", "right_eye.intrinsics[2] is \"n/a\", not a number"),
        ("[250, 250, 321, 239]", "[0.4, 0.5, 0.5, 0.5]", "cannot be in pixels"),
        ("[640, 480]", "[320, 240]", "outside its picture"),
        ("equidistant", "fov", "\"fov\", which is not supported"),
        (", -4e-4]", "]", "3 distortion terms"),
        ("[-1, 0, 0, 0.01]", "[1, 0, 0, 0.01]", "right_eye.T_cam_imu does not hold a rotation"),
        ("T_cn_cnm1", "T_cn", "left_eye.T_cn_cnm1 is missing"),
        ("  camera_model: pinhole", " camera_model: pinhole", "line 3"),
    ];
    for (sound, faulty, said) in faults {
        let message = refusal(&FILES[0].1.replacen(sound, faulty, 1));
        assert!(message.contains(said), "{message}");
    }
    assert_eq!(Calibration::parse("rig", "task: wipe the table"), Ok(None));
}

#[test]
fn no_text_makes_a_reader_panic_or_gives_an_unusable_rig() {
    let own = serde_json::to_string(&scene::example_rig([640, 480])).unwrap();
    for text in FILES.iter().map(|(_, text)| *text).chain([&own[..]]) {
        fuzz::mutations(text.as_bytes(), |bytes| {
            if let Ok(Some(calibration)) = Calibration::parse("rig", &String::from_utf8_lossy(bytes)) {
                let rig = calibration.rig("");
                prop_assert!(rig.cameras.iter().all(|camera| camera.centre().coords.norm().is_finite()));
            }
            Ok(())
        });
    }
}
