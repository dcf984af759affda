class_name Ragdolls
extends Node3D
## Replaces a few of the agents that die near the player with ragdolls. It changes only the picture.

const MAX_COUNT: int = 10
const REACH: float = 25.0
const SECONDS: float = 4.0
const SHRINK_SECONDS: float = 0.4
const SPEED: float = 5.0

@export var horde: CrowdMultiMesh
@export var player: Node3D
## The scenes of these kinds have physical bones.
@export var kinds: PackedInt32Array = []


func _ready() -> void:
	horde.agents_died.connect(_on_agents_died)


func _on_agents_died(ids: PackedInt64Array, positions: PackedVector3Array) -> void:
	for index: int in ids.size():
		if get_child_count() >= MAX_COUNT:
			return
		var away: Vector3 = positions[index] - player.global_position
		if away.length() < REACH and horde.get_agent_kind(ids[index]) in kinds:
			_drop(ids[index], (away.normalized() + Vector3.UP * 0.5) * SPEED)


func _drop(id: int, velocity: Vector3) -> void:
	var body: Node3D = horde.instantiate_agent(id)
	if not body:
		return
	horde.set_agents_visible([id], false)
	add_child(body)
	var bones: PhysicalBoneSimulator3D = body.get_node(^"Skeleton3D/Ragdoll")
	bones.physical_bones_start_simulation()
	for bone: PhysicalBone3D in bones.get_children():
		bone.linear_velocity = velocity * (bone.global_position.y - body.global_position.y)
	var tween: Tween = body.create_tween().set_parallel()
	for part: MeshInstance3D in body.find_children("*", "MeshInstance3D"):
		tween.tween_property(part, ^"scale", Vector3.ONE * 0.01, SHRINK_SECONDS).set_delay(SECONDS)
	tween.finished.connect(body.queue_free)
