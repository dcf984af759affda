class_name Figure
extends Node3D
## Animates a character made of boxes. Its walk cycle advances with the distance that it moves, and
## it can flash, lunge, fall and fade.

const FLASH_SECONDS: float = 0.15
const FALL_SECONDS: float = 0.5

## These limbs swing forward while [member trailing_limbs] swing back.
@export var leading_limbs: Array[Node3D]
@export var trailing_limbs: Array[Node3D]
@export_range(0.5, 6.0, 0.1, "suffix:m") var stride: float = 3.0
## The body has this rotation after it has fallen.
@export var fallen_rotation: Vector3 = Vector3(PI / 2.0, 0.0, 0.0)

var opacity: float = 1.0:
	set = _set_opacity

var _phase: float = 0.0
var _swing: float = 0.0
## Maps each material to its normal emission. The materials are local to the scene, so changing them
## affects no other figure.
var _glows: Dictionary[StandardMaterial3D, Color] = {}

@onready var _body: Node3D = $Body
@onready var _last_position: Vector3 = global_position


func _ready() -> void:
	for part: MeshInstance3D in find_children("*", "MeshInstance3D"):
		var material: StandardMaterial3D = part.material_override
		_glows[material] = material.emission


func _physics_process(delta: float) -> void:
	var moved: float = global_position.distance_to(_last_position)
	_last_position = global_position
	_phase = fmod(_phase + moved / stride * TAU, TAU)
	_swing = move_toward(_swing, 0.8 if moved > 0.005 else 0.0, 6.0 * delta)
	for limb: Node3D in leading_limbs:
		limb.rotation.x = sin(_phase) * _swing
	for limb: Node3D in trailing_limbs:
		limb.rotation.x = -sin(_phase) * _swing
	_body.position.y = absf(cos(_phase)) * _swing * 0.12


func flash() -> void:
	_animate().tween_method(_set_whiteness, 1.0, 0.0, FLASH_SECONDS)


func lunge() -> void:
	var tween: Tween = _animate()
	tween.tween_property(self, ^"rotation:x", -0.6, 0.08)
	tween.tween_property(self, ^"rotation:x", 0.0, 0.3)


func fall() -> void:
	set_physics_process(false)
	var tween: Tween = _animate().set_parallel().set_trans(Tween.TRANS_BOUNCE)
	tween.set_ease(Tween.EASE_OUT)
	tween.tween_property(_body, ^"rotation", fallen_rotation, FALL_SECONDS)
	tween.tween_property(_body, ^"position:y", 0.3, FALL_SECONDS)


func stand_up() -> void:
	set_physics_process(true)
	_animate().tween_property(_body, ^"rotation", Vector3.ZERO, FALL_SECONDS)


func _animate() -> Tween:
	return create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)


func _set_whiteness(whiteness: float) -> void:
	for material: StandardMaterial3D in _glows:
		material.emission = _glows[material].lerp(Color.WHITE, whiteness)


func _set_opacity(value: float) -> void:
	opacity = value
	for material: StandardMaterial3D in _glows:
		material.albedo_color.a = value
		material.transparency = (
			BaseMaterial3D.TRANSPARENCY_ALPHA
			if value < 1.0
			else BaseMaterial3D.TRANSPARENCY_DISABLED
		)
