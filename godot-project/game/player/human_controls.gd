extends Controls
## Reads the input map. The mouse or the right stick aims, whichever moved last.

## How far away a stick aims, which is where a grenade lands.
const STICK_RANGE: float = 13.0

var _pointer: Vector2
var _aims_with_mouse: bool = false


func _input(event: InputEvent) -> void:
	if event is InputEventMouse:
		_pointer = (event as InputEventMouse).position
		_aims_with_mouse = true


func decide() -> void:
	var camera: Camera3D = get_viewport().get_camera_3d()
	var keys: Vector2 = Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down")
	var stick: Vector2 = Input.get_vector(&"aim_left", &"aim_right", &"aim_up", &"aim_down")
	movement = _on_ground(keys, camera)
	if stick:
		_aims_with_mouse = false
		aim = _on_ground(stick.normalized(), camera) * STICK_RANGE
	elif _aims_with_mouse:
		_aim_at_pointer(camera)
	elif movement:
		aim = movement.normalized() * STICK_RANGE
	fires_rifle = Input.is_action_pressed(&"fire_rifle")
	fires_shotgun = Input.is_action_pressed(&"fire_shotgun")
	throws_grenade = Input.is_action_pressed(&"throw_grenade")


func _aim_at_pointer(camera: Camera3D) -> void:
	# At the height of the bullets, so that they fly through the pointer.
	var plane: Plane = Plane(Vector3.UP, Combat.BULLET_HEIGHT)
	var origin: Vector3 = camera.project_ray_origin(_pointer)
	var point: Variant = plane.intersects_ray(origin, camera.project_ray_normal(_pointer))
	if point != null:
		aim = ((point as Vector3) - global_position).slide(Vector3.UP)


func _on_ground(on_screen: Vector2, camera: Camera3D) -> Vector3:
	return Vector3(on_screen.x, 0.0, on_screen.y).rotated(Vector3.UP, camera.global_rotation.y)
