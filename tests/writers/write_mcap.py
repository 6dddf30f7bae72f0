"""Writes a recording in the plain folder form as MCAP, with other people's writers.

write_mcap.py FOLDER OUT STYLE PICTURES

STYLE is foxglove, genrobot or ros2 (whose OUT is a bag's folder). PICTURES is h264, h265, jpeg, png, mono8 or bgr8.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from foxglove_schemas_protobuf.CameraCalibration_pb2 import CameraCalibration
from foxglove_schemas_protobuf.CompressedImage_pb2 import CompressedImage
from foxglove_schemas_protobuf.CompressedVideo_pb2 import CompressedVideo
from foxglove_schemas_protobuf.FrameTransform_pb2 import FrameTransform
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from mcap_protobuf.writer import Writer as ProtobufWriter
from numpy.typing import NDArray
from rosbags.rosbag2 import StoragePlugin
from rosbags.rosbag2 import Writer as BagWriter
from rosbags.typesys import Stores, get_typestore
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

Entry = tuple[int, str, Any]
"""A stamp, a topic and a message."""

LATENCY_NS = 7_000_000
"""Messages are logged later than they were measured, as on a real rig."""

ENCODERS = {
    "h264": "-c copy -bsf:v h264_mp4toannexb -f h264",
    "h265": "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=25 -crf 16 -f hevc",
    "jpeg": "-c:v mjpeg -q:v 2 -f avi",
    "png": "-c:v png -compression_level 1 -f avi",
    "mono8": "-c:v rawvideo -pix_fmt gray -f nut",
    "bgr8": "-c:v rawvideo -pix_fmt bgr24 -f nut",
}


@dataclass
class Camera:
    name: str
    width: int
    height: int
    intrinsics: list[float]
    distortion: list[float]
    pose: list[float]
    """In the IMU's frame: x, y, z, and a quaternion with its real part last."""
    pictures: list[tuple[int, bytes]]

    def matrix(self) -> list[float]:
        fx, fy, cx, cy = self.intrinsics
        return [fx, 0, cx, 0, fy, cy, 0, 0, 1]


def rows(table: Path) -> list[list[str]]:
    return [line.split(",") for line in table.read_text().splitlines()[1:]]


def packets(video: Path, pictures: str) -> list[bytes]:
    with tempfile.NamedTemporaryFile() as coded:
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", "-i", video, *ENCODERS[pictures].split(), coded.name], check=True
        )
        probe = ["ffprobe", "-v", "error", "-show_entries", "packet=pos,size", "-of", "json", coded.name]
        listed, data = json.loads(subprocess.check_output(probe))["packets"], Path(coded.name).read_bytes()
    return [data[int(packet["pos"]) :][: int(packet["size"])] for packet in listed]


def read_cameras(folder: Path, pictures: str) -> Iterator[Camera]:
    for name, own in yaml.safe_load((folder / "calibration.yaml").read_text()).items():
        imu_from_camera = np.linalg.inv(own["T_cam_imu"])
        pose = [*imu_from_camera[:3, 3], *Rotation.from_matrix(imu_from_camera[:3, :3]).as_quat()]
        stamps = [int(row[0]) for row in rows(folder / f"{name}.csv")]
        stamped = list(zip(stamps, packets(folder / f"{name}.mp4", pictures), strict=True))
        width, height = own["resolution"]
        yield Camera(name, width, height, own["intrinsics"], own["distortion_coeffs"], pose, stamped)


def imu_samples(folder: Path) -> Iterator[tuple[int, dict[str, float], dict[str, float]]]:
    for stamp, *cells in rows(folder / "imu.csv"):
        yield int(stamp), axes(cells[:3]), axes(cells[3:])


def axes(numbers: list[Any]) -> dict[str, float]:
    return {axis: float(number) for axis, number in zip("xyzw", numbers, strict=False)}


def own_messages() -> dict[str, Any]:
    """Foxglove has no schema for an IMU, and GenRobot extends two of its others."""
    field = descriptor_pb2.FieldDescriptorProto
    layouts = {
        "Header": "uint64 timestamp",
        "Vector3": "double x, double y, double z",
        "Imu": "Header header, string frame_id, Vector3 angular_velocity, Vector3 linear_acceleration",
        "Picture": "Header header, bytes data, string format",
        "Lens": "fixed32 width, fixed32 height, string distortion_model, double D*, double K*, double T_b_c*",
    }
    file = descriptor_pb2.FileDescriptorProto(name="rig.proto", package="rig", syntax="proto3")
    for name, layout in layouts.items():
        message = file.message_type.add(name=name)
        for number, (kind, key) in enumerate((each.split() for each in layout.split(", ")), 1):
            label = field.LABEL_REPEATED if key.endswith("*") else field.LABEL_OPTIONAL
            typed = {"type_name": f".rig.{kind}"} if kind in layouts else {"type": f"TYPE_{kind.upper()}"}
            message.field.add(name=key.rstrip("*"), number=number, label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return {name: message_factory.GetMessageClass(pool.FindMessageTypeByName(f"rig.{name}")) for name in layouts}


def foxglove(folder: Path, pictures: str) -> Iterator[Entry]:
    picture = CompressedVideo if pictures.startswith("h26") else CompressedImage
    for camera in read_cameras(folder, pictures):
        name, start = camera.name, camera.pictures[0][0]
        pose = {"translation": axes(camera.pose[:3]), "rotation": axes(camera.pose[3:])}
        yield start, "/tf", FrameTransform(parent_frame_id="imu", child_frame_id=name, **pose)
        lens = {"distortion_model": "kannala_brandt", "D": camera.distortion, "K": camera.matrix()}
        info = CameraCalibration(frame_id=name, width=camera.width, height=camera.height, **lens)
        yield start, f"/{name}/calibration", info
        for stamp, data in camera.pictures:
            time = {"seconds": stamp // 10**9, "nanos": stamp % 10**9}
            yield stamp, f"/{name}/video", picture(timestamp=time, frame_id=name, data=data, format=pictures)
    imu = own_messages()["Imu"]
    for stamp, gyro, accel in imu_samples(folder):
        header = {"timestamp": stamp}
        yield stamp, "/imu", imu(header=header, frame_id="imu", angular_velocity=gyro, linear_acceleration=accel)


def as_double_sphere(camera: Camera) -> list[float]:
    angles = np.linspace(0, 1.5, 100)
    wanted = angles * np.polyval([*camera.distortion[::-1], 1], angles**2)

    def misses(terms: NDArray[np.float64]) -> Any:
        scale, xi, alpha = terms
        across, shifted = np.sin(angles), np.cos(angles) + xi
        return scale * across / (alpha * np.hypot(across, shifted) + (1 - alpha) * shifted) - wanted

    scale, xi, alpha = least_squares(misses, [0.8, -0.2, 0.6]).x
    fx, fy, cx, cy = camera.intrinsics
    return [fx * scale, fy * scale, cx, cy, xi, alpha]


def genrobot(folder: Path, pictures: str) -> Iterator[Entry]:
    own = own_messages()
    for index, camera in enumerate(read_cameras(folder, pictures)):
        topic, size = f"/robot0/sensor/camera{index}", {"width": camera.width, "height": camera.height}
        info = own["Lens"](distortion_model="ds", D=as_double_sphere(camera), T_b_c=camera.pose, **size)
        yield camera.pictures[0][0], f"{topic}/camera_info", info
        for stamp, data in camera.pictures:
            yield stamp, f"{topic}/compressed", own["Picture"](header={"timestamp": stamp}, data=data, format=pictures)
    for stamp, gyro, accel in imu_samples(folder):
        in_g = {axis: value / 9.80665 for axis, value in accel.items()}
        sample = own["Imu"](header={"timestamp": stamp}, angular_velocity=gyro, linear_acceleration=in_g)
        yield stamp, "/robot0/sensor/imu", sample


ROS = get_typestore(Stores.ROS2_HUMBLE)


def ros(kind: str, *fields: Any, **named: Any) -> Any:
    return ROS.types[kind.replace("/", "/msg/")](*fields, **named)


def ros_header(stamp: int, frame: str) -> Any:
    return ros("std_msgs/Header", ros("builtin_interfaces/Time", *divmod(stamp, 10**9)), frame)


def ros_link(parent: str, child: str, pose: list[float]) -> Any:
    parts = ros("geometry_msgs/Vector3", *pose[:3]), ros("geometry_msgs/Quaternion", *pose[3:])
    return ros("geometry_msgs/TransformStamped", ros_header(0, parent), child, ros("geometry_msgs/Transform", *parts))


def ros_camera(camera: Camera, pictures: str) -> Iterator[Entry]:
    topic, frame, size = f"/head/{camera.name}", f"{camera.name}_optical", (camera.height, camera.width)
    lens = "equidistant", np.array(camera.distortion), np.array(camera.matrix()), np.eye(3).ravel(), np.zeros(12)
    whole = ros("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    for stamp, data in camera.pictures:
        header, pixels = ros_header(stamp, frame), np.frombuffer(data, np.uint8)
        yield stamp, f"{topic}/camera_info", ros("sensor_msgs/CameraInfo", header, *size, *lens, 0, 0, whole)
        if pictures.endswith("8"):
            padded = np.pad(pixels.reshape(camera.height, -1), ((0, 0), (0, 4)))
            image = ros("sensor_msgs/Image", header, *size, pictures, 0, padded.shape[1], padded.ravel())
            yield stamp, f"{topic}/image_raw", image
        else:
            yield stamp, f"{topic}/image_raw/compressed", ros("sensor_msgs/CompressedImage", header, pictures, pixels)


def ros2(folder: Path, pictures: str) -> Iterator[Entry]:
    # The IMU hangs from the same frame as the cameras, and not at its origin.
    base_from_imu = Rotation.from_rotvec([0.3, -0.2, 1.0])
    links = [ros_link("base_link", "imu_link", [0, 0, 0, *base_from_imu.as_quat()])]
    for camera in read_cameras(folder, pictures):
        turn = base_from_imu * Rotation.from_quat(camera.pose[3:])
        pose = [*base_from_imu.apply(camera.pose[:3]), *turn.as_quat()]
        links.append(ros_link("base_link", f"{camera.name}_optical", pose))
        yield from ros_camera(camera, pictures)
    yield 0, "/tf_static", ros("tf2_msgs/TFMessage", links)
    level, unknown = ros("geometry_msgs/Quaternion", 0, 0, 0, 1), np.zeros(9)
    for stamp, gyro, accel in imu_samples(folder):
        turn, push = ros("geometry_msgs/Vector3", **gyro), ros("geometry_msgs/Vector3", **accel)
        header = ros_header(stamp, "imu_link")
        yield stamp, "/head/imu", ros("sensor_msgs/Imu", header, level, unknown, turn, unknown, push, unknown)


def write_bag(entries: list[Entry], out: Path) -> None:
    with BagWriter(out, version=9, storage_plugin=StoragePlugin.MCAP) as bag:
        kinds = {topic: message.__msgtype__ for _, topic, message in entries}
        connections = {topic: bag.add_connection(topic, kind, typestore=ROS) for topic, kind in kinds.items()}
        for stamp, topic, message in entries:
            bag.write(connections[topic], stamp + LATENCY_NS, ROS.serialize_cdr(message, kinds[topic]))


def write_protobuf(entries: list[Entry], out: Path) -> None:
    with out.open("wb") as file, ProtobufWriter(file, chunk_size=100_000) as writer:
        for stamp, topic, message in entries:
            writer.write_message(topic, message, log_time=stamp + LATENCY_NS, publish_time=stamp + LATENCY_NS)


def main(folder: str, out: str, style: str, pictures: str) -> None:
    entries = {"foxglove": foxglove, "genrobot": genrobot, "ros2": ros2}[style](Path(folder), pictures)
    (write_bag if style == "ros2" else write_protobuf)(sorted(entries, key=lambda entry: entry[0]), Path(out))


if __name__ == "__main__":
    main(*sys.argv[1:])
