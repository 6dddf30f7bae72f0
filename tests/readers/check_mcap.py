import json
import tempfile
from collections import defaultdict

import expected as e
import numpy as np
from foxglove_schemas_protobuf.CompressedVideo_pb2 import CompressedVideo
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

reader = make_reader(e.export.open("rb"), validate_crcs=True, decoder_factories=[DecoderFactory()])
topics, times = defaultdict(list), defaultdict(list)
for _, channel, message, decoded in reader.iter_decoded_messages():
    topics[channel.topic].append(decoded)
    times[channel.topic].append(message.log_time)
attached = {attachment.name: json.loads(attachment.data) for attachment in reader.iter_attachments()}
assert attached["calibration.json"] == e.manifest["rig"] and attached["about.json"]["task"] == e.task


def pose(position, rotation):
    return [position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w]


def poses(topic, key):
    assert times[topic] == e.stamps_ns[e.states[key] > 0].tolist()
    return np.array([pose(message.pose.position, message.pose.orientation) for message in topics[topic]])


heads = e.world_from_head[e.states["head"] > 0]
e.same(e.matrices(poses("/head/world", "head")), heads)
e.same(e.matrices([pose(message.translation, message.rotation) for message in topics["/tf"]]), heads)
e.same(e.matrices([pose(t.translation, t.rotation) for t in topics["/tf_static"][0].transforms]), e.head_from_camera)
e.same([e.STATES.index(message.head) for message in topics["/states"]], e.states["head"])
for side in e.SIDES:
    e.same([e.STATES.index(getattr(message, f"hand_{side}")) for message in topics["/states"]], e.states[side])
    e.check_wrists(side, poses(f"/wrist_{side}/world", side), poses(f"/wrist_{side}/head", side))
    updates = topics[f"/hand_{side}"]
    e.same([len(update.deletions) for update in updates], e.states[side] == 0)
    points = [[[p.x, p.y, p.z] for p in entity.lines[0].points] for update in updates for entity in update.entities]
    e.same(points, e.joints[side][e.states[side] > 0])
    e.same(
        [list(getattr(message, f"hand_{side}_seen")) or [np.nan] * 21 for message in topics["/states"]], e.seen[side]
    )
    lines = [entity.lines[0] for update in updates for entity in update.entities]
    faint = [[colour.a < 1 for colour in line.colors or [line.color] * 21] for line in lines]
    assert faint == ((e.seen[side] == 0) | (e.states[side] == 1)[:, None])[e.states[side] > 0].tolist()

for camera, optics in enumerate(e.cameras):
    calibration, lens = topics[f"/cam{camera}/calibration"][0], optics["lens"]
    assert [calibration.width, calibration.height] == optics["size_px"]
    e.same(np.array(calibration.K)[[0, 4, 2, 5]], lens["focal_px"] + lens["centre_px"])
    e.same(calibration.D, lens["model"][calibration.distortion_model]["k"])
    # By Foxglove's published schema, and not the one in the file.
    video = [CompressedVideo.FromString(message.SerializeToString()) for message in topics[f"/cam{camera}/video"]]
    assert [message.timestamp.ToNanoseconds() for message in video] == e.stamps_ns.tolist()
    with tempfile.NamedTemporaryFile(suffix=".h264") as stream:
        stream.write(b"".join(message.data for message in video))
        stream.flush()
        pictures = e.decode(stream.name, camera)
    assert len(pictures) == len(e.frames)
    e.check_pictures(dict(list(enumerate(pictures))[::7]), camera)
