class_name Stains
extends MultiMeshInstance3D
## Draws stains on the ground where zombies died. New stains replace the oldest.

## Adding more stains at once would drop a frame, and the player could not tell them apart.
const MOST_AT_ONCE: int = 64
const CAPACITY: int = 2048
const HEIGHT: float = 0.03
## The ray that finds the ground starts this far above a position and ends this far below it.
const REACH: Vector3 = Vector3(0.0, 0.5, 0.0)

@export var mesh: Mesh

var _total: int = 0


func _ready() -> void:
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh
	multimesh.instance_count = CAPACITY
	multimesh.visible_instance_count = 0


func add(positions: PackedVector3Array) -> void:
	for at: Vector3 in positions.slice(0, MOST_AT_ONCE):
		var size: Vector3 = Vector3(randf_range(0.4, 1.2), 1.0, randf_range(0.4, 1.2))
		var shape: Basis = Basis(Vector3.UP, randf() * TAU) * Basis.from_scale(size)
		var slot: int = _total % CAPACITY
		multimesh.set_instance_transform(slot, _surface_at(at) * Transform3D(shape))
		_total += 1
	multimesh.visible_instance_count = mini(_total, CAPACITY)


## Returns a transform tilted with the ground. A level stain would be half buried in a hillside.
func _surface_at(at: Vector3) -> Transform3D:
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(
		at + REACH, at - REACH, Combat.WALL_LAYER
	)
	var hit: Dictionary = get_world_3d().direct_space_state.intersect_ray(ray)
	var normal: Vector3 = hit.get("normal", Vector3.UP)
	return Transform3D(
		Basis(Quaternion(Vector3.UP, normal)), hit.get("position", at) + normal * HEIGHT
	)
