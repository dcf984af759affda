extends Controls
## Reads the input map. The mouse or the right stick aims, whichever moved last.

## A stick aims this many metres ahead, which is where a grenade lands.
const STICK_RANGE: float = 13.0
const HIGHEST_GROUND: float = 3.0
const LOWEST_GROUND: float = -14.0
const PROBE_STEP: float = 0.25
const SQUAD_ACTIONS: Array[StringName] = [&"send_squad_1", &"send_squad_2", &"send_squad_3"]

var _pointer: Vector2
var _aims_with_mouse: bool = false

@onready var _level: Level = owner.owner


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
	builds = Input.is_action_just_pressed(&"build")
	calls_night = Input.is_action_just_pressed(&"call_night")
	sends_squad = SQUAD_ACTIONS.find_custom(Input.is_action_just_pressed)


func _aim_at_pointer(camera: Camera3D) -> void:
	var origin: Vector3 = camera.project_ray_origin(_pointer)
	var ray: Vector3 = camera.project_ray_normal(_pointer)
	var horde: CrowdMultiMesh = _level.combat.horde
	var hit: Dictionary = {}
	if _level.combat.has_headshots:
		hit = horde.raycast(origin, origin + ray * camera.far)
	var point: Vector3 = (
		_level.combat.get_aim_point(hit) if hit else _find_chest_height(origin, ray)
	)
	aim = point - global_position
	aim.y = point.y - _level.combat.ground_at(point).y - Combat.BULLET_HEIGHT if hit else 0.0


## Returns the point where a ray descends to bullet height above the ground, so that bullets fly
## through the pointer.
func _find_chest_height(origin: Vector3, ray: Vector3) -> Vector3:
	if _level.combat.has_storeys:
		return origin + ray * (global_position.y + Combat.BULLET_HEIGHT - origin.y) / ray.y
	var point: Vector3
	var height: float = HIGHEST_GROUND
	while height > LOWEST_GROUND:
		point = origin + ray * (height + Combat.BULLET_HEIGHT - origin.y) / ray.y
		if height <= _level.combat.ground_at(point).y:
			break
		height -= PROBE_STEP
	return point


func _on_ground(on_screen: Vector2, camera: Camera3D) -> Vector3:
	return Vector3(on_screen.x, 0.0, on_screen.y).rotated(Vector3.UP, camera.global_rotation.y)
