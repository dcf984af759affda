class_name Stains
extends MultiMeshInstance3D
## Marks on the ground where zombies fell. The oldest make room for the newest.

## More at once would cost a frame, and would not be told apart.
const MOST_AT_ONCE: int = 64
const CAPACITY: int = 2048
const HEIGHT: float = 0.03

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
		multimesh.set_instance_transform(slot, Transform3D(shape, at + Vector3.UP * HEIGHT))
		_total += 1
	multimesh.visible_instance_count = mini(_total, CAPACITY)
