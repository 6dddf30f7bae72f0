import expected as e
import pandas

table = pandas.read_csv(e.export, dtype={"time_s": str})
assert [int(time.replace(".", "")) for time in table.time_s] == e.stamps_ns.tolist()
assert set(table.task) == {"'" + e.task if e.task[0] in "=+-@" else e.task}
assert "z up" in table.conventions[0]
assert ("does not say which joints" in table.conventions[0]) != e.says_seen
assert table.columns.get_loc("conventions") == 173
names = table.conventions[0].split("Joints: ")[1].split(".")[0].split()


def poses(prefix, key):
    return table[[f"{prefix}_{name}" + "_m" * (len(name) == 1) for name in e.POSE]].to_numpy()[e.states[key] > 0]


e.same(e.matrices(poses("head_world", "head")), e.world_from_head[e.states["head"] > 0])
e.same(table.head_state.map(e.STATES.index), e.states["head"])
for side in e.SIDES:
    joints = table[[f"hand_{side}_{joint}_{axis}_m" for joint in names for axis in "xyz"]]
    e.same(joints.to_numpy().reshape(-1, 21, 3), e.joints[side])
    e.same(table[[f"hand_{side}_{joint}_seen" for joint in names]].to_numpy(), e.seen[side])
    e.same(table[f"hand_{side}_state"].map(e.STATES.index), e.states[side])
    e.check_wrists(side, poses(f"wrist_{side}_world", side), poses(f"wrist_{side}_head", side))
