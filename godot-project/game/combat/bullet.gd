class_name Bullet
extends Node3D
## Flies along -Z, and each tick has the stretch that it covers checked for hits.

var combat: Combat
var weapon: Weapon

var _struck: Array[int] = []

@onready var _reach_left: float = weapon.reach * randf_range(0.85, 1.0)
@onready var _speed: float = weapon.bullet_speed * randf_range(0.7, 1.15)
@onready var _tracer: Node3D = $Tracer


func _physics_process(delta: float) -> void:
	var stride: float = _speed * delta
	var next: Vector3 = position - basis.z * stride
	var flies_on: bool = combat.trace(position, next, weapon, _struck)
	_reach_left -= stride
	position = next
	# The tracer grows out of the muzzle, instead of showing behind the player.
	_tracer.scale.z = minf(_tracer.scale.z + stride * 0.3, 1.0)
	if not flies_on or _reach_left <= 0.0:
		queue_free()
