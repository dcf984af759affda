class_name FollowCamera
extends Camera3D
## Follows the player from a fixed angle, leans toward the aim, and shakes.

const FOLLOW_RATE: float = 6.0
const ZOOM_RATE: float = 0.6
const LEAN: float = 2.5
const SHAKE_DECAY: float = 2.2
const SHAKE_METRES: float = 0.9

@export var player: Player
@export_range(10.0, 100.0, 0.5, "suffix:m") var distance: float = 50.0

var _focus: Vector3
var _shown_distance: float
var _trauma: float = 0.0
var _seconds: float = 0.0


func _process(delta: float) -> void:
	var body: Transform3D = player.get_global_transform_interpolated()
	_focus = _focus.lerp(body.origin - body.basis.z * LEAN, 1.0 - exp(-FOLLOW_RATE * delta))
	_shown_distance = lerpf(_shown_distance, distance, 1.0 - exp(-ZOOM_RATE * delta))
	global_position = _focus + global_basis.z * _shown_distance

	_seconds += delta
	_trauma = move_toward(_trauma, 0.0, SHAKE_DECAY * delta)
	h_offset = sin(_seconds * 71.0) * _trauma * _trauma * SHAKE_METRES
	v_offset = cos(_seconds * 53.0) * _trauma * _trauma * SHAKE_METRES


func snap() -> void:
	_focus = player.global_position
	_shown_distance = distance
	global_position = _focus + global_basis.z * distance


## Shakes the camera with a strength from 0 to 1.
func shake(strength: float) -> void:
	_trauma = maxf(_trauma, strength)
