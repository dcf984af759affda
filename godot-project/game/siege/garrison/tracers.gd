class_name Tracers
extends MeshInstance3D
## Draws a short-lived streak for each of the garrison's shots.

const TICKS: int = 7
const HALF_WIDTH: float = 0.07

## Each shot holds its start, its end and the tick in which it was fired.
var _shots: Array[Array] = []
var _streaks: ImmediateMesh = ImmediateMesh.new()


func _ready() -> void:
	mesh = _streaks


func _process(_delta: float) -> void:
	var now: int = Engine.get_physics_frames()
	while _shots and _shots[0][2] + TICKS <= now:
		_shots.pop_front()
	_streaks.clear_surfaces()
	if _shots.is_empty():
		return
	_streaks.surface_begin(Mesh.PRIMITIVE_TRIANGLES)
	for shot: Array in _shots:
		var end: Vector3 = shot[1]
		var tail: Vector3 = shot[0].lerp(end, float(now - shot[2]) / TICKS)
		var aside: Vector3 = (end - tail).cross(Vector3.UP).normalized() * HALF_WIDTH
		for corner: Vector3 in [tail, end - aside, end + aside]:
			_streaks.surface_add_vertex(corner)
	_streaks.surface_end()


func add(from: Vector3, to: Vector3) -> void:
	_shots.append([from, to, Engine.get_physics_frames()])
