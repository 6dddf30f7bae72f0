//! Skinned, animated hands and the head with its cameras, as binary glTF.

mod animation;
mod glb;

use std::f64::consts::{FRAC_PI_2, PI};
use std::path::Path;

use nalgebra::{Matrix4, Vector3};
use serde_json::{Value, json};
use shared::finding::{Finding, Writing};
use shared::hand::{BONE_JOINTS, BONES, HandMesh, JOINT_NAMES, JOINT_PARENTS, JOINTS, Side};
use shared::pose::{self, Pose};

use crate::about::{MADE_BY, hand_rgb};
use crate::take::Take;
use animation::Animation;
use glb::{Glb, INDICES, U8, U16, VERTICES, append};

pub fn write(take: &Take, path: &Path) -> Result<(), Finding> {
    let mut about = take.about();
    about["gltf"] = "The node `world` turns our z-up world into glTF's y-up. What is missing is scaled to nothing; \
        the extras of the head and the wrists list the spans of seconds that are bridged or missing."
        .into();
    let mut glb = Glb::new(json!({
        "asset": {"version": "2.0", "generator": MADE_BY},
        "scene": 0,
        "scenes": [{"name": take.part.name, "nodes": [0], "extras": about}],
        "animations": [{"name": if take.part.task.is_empty() { &take.part.name } else { &take.part.task }}],
    }));
    let world = glb.push("nodes", placed("world", &Pose::rotation(Vector3::x() * -FRAC_PI_2)));
    let animation = Animation::new(take.samples().collect::<Result<_, _>>()?);
    let head = glb.child(world, json!({"name": "head"}));
    animation.rigid(&mut glb, head, |sample| sample.world_from_head().zip(sample.head_state()));
    add_cameras(&mut glb, head, take);
    for side in Side::BOTH {
        let joints = add_hand(&mut glb, world, &take.hands[side as usize], side);
        animation.rigid(&mut glb, joints[0], |sample| sample.world_from_wrist(side).zip(sample.hand_state(side)));
        for bone in 1..BONES {
            animation.turn(&mut glb, joints[BONE_JOINTS[bone]], |sample| {
                Some(pose::exp(&sample.hand(side)?.pose.fingers[bone - 1].cast()))
            });
        }
        let in_head = glb.child(head, json!({"name": format!("{}_wrist_in_head", side.name())}));
        animation.rigid(&mut glb, in_head, |sample| sample.head_from_wrist(side).zip(sample.hand_state(side)));
    }
    glb.save(path).writing(path)
}

fn placed(name: &str, parent_from_node: &Pose) -> Value {
    json!({"name": name, "translation": parent_from_node.translation, "rotation": parent_from_node.rotation})
}

/// glTF knows only pinholes, which look along their −z with y up. The true lenses are in the scene's extras.
fn add_cameras(glb: &mut Glb, head: usize, take: &Take) {
    for (index, camera) in take.episode.manifest.rig.cameras.iter().enumerate() {
        let [width, height] = camera.size_px.map(f64::from);
        let yfov = 2.0 * (height / 2.0 / camera.lens.px_per_rad()).atan();
        let lens =
            json!({"type": "perspective", "perspective": {"yfov": yfov, "aspectRatio": width / height, "znear": 0.01}});
        let mut node = placed(&format!("cam{index}"), &(camera.head_from_camera * Pose::rotation(Vector3::x() * PI)));
        node["camera"] = glb.push("cameras", lens).into();
        glb.child(head, node);
    }
}

/// Gives the node of each joint.
fn add_hand(glb: &mut Glb, world: usize, mesh: &HandMesh, side: Side) -> [usize; JOINTS] {
    let mut nodes = [world; JOINTS];
    for (joint, parent) in JOINT_PARENTS.into_iter().enumerate() {
        let name = format!("{}_{}", side.name(), JOINT_NAMES[joint]);
        let offset = mesh.joints[joint] - mesh.joints[parent];
        nodes[joint] = glb.child(nodes[parent], json!({"name": name, "translation": offset}));
    }
    let joint_from_rest = mesh.joints.map(|joint| Matrix4::new_translation(&-joint.coords.cast::<f32>()));
    let unbind =
        glb.floats(&joint_from_rest.map(|matrix| std::array::from_fn::<_, 16, _>(|entry| matrix[entry])), None);
    let skin = glb.push("skins", json!({"joints": nodes, "skeleton": nodes[0], "inverseBindMatrices": unbind}));
    let name = format!("{}_hand", side.name());
    let primitive = add_surface(glb, mesh, side);
    let mesh = glb.push("meshes", json!({"name": name, "primitives": [primitive]}));
    // A skinned mesh is placed by its joints alone, and belongs at the root.
    let node = glb.push("nodes", json!({"name": name, "mesh": mesh, "skin": skin}));
    append(&mut glb.json["scenes"][0]["nodes"], node.into());
    nodes
}

fn add_surface(glb: &mut Glb, mesh: &HandMesh, side: Side) -> Value {
    let positions: Vec<[f32; 3]> = mesh.vertices.iter().map(|&vertex| vertex.into()).collect();
    let normals: Vec<[f32; 3]> = mesh.normals(&mesh.vertices).into_iter().map(Into::into).collect();
    let (joints, weights): (Vec<[u8; 4]>, Vec<[f32; 4]>) = mesh.influences.iter().map(|all| strongest(all)).unzip();
    let indices: Vec<u8> = mesh.faces.as_flattened().iter().flat_map(|vertex| vertex.to_le_bytes()).collect();
    let [red, green, blue] = hand_rgb(side).map(|gamma_coded| gamma_coded.powf(2.2));
    let material = json!({"baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.6});
    json!({
        "attributes": {
            "POSITION": glb.floats(&positions, VERTICES),
            "NORMAL": glb.floats(&normals, VERTICES),
            "JOINTS_0": glb.accessor(joints.as_flattened(), U8, [joints.len(), 4], VERTICES),
            "WEIGHTS_0": glb.floats(&weights, VERTICES),
        },
        "indices": glb.accessor(&indices, U16, [indices.len() / 2, 1], INDICES),
        "material": glb.push("materials", json!({"pbrMetallicRoughness": material, "doubleSided": true})),
    })
}

/// Viewers skin with four joints a vertex.
fn strongest(influences: &[(u8, f32)]) -> ([u8; 4], [f32; 4]) {
    let mut sorted: Vec<(u8, f32)> = influences.iter().copied().filter(|&(_, weight)| weight > 0.0).collect();
    sorted.sort_by(|a, b| b.1.total_cmp(&a.1));
    sorted.resize(4, (0, 0.0));
    let sum: f32 = sorted.iter().map(|(_, weight)| weight).sum();
    let slots = [0, 1, 2, 3].map(|slot| sorted[slot]);
    (slots.map(|(bone, _)| BONE_JOINTS[usize::from(bone)] as u8), slots.map(|(_, weight)| weight / sum))
}
