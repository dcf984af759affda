class_name Bullet
extends Node3D
## Flies along -Z. In each tick it checks the segment that it travels for hits.

var combat: Combat
var weapon: Weapon

var _struck: Array[int] = []

@onready var _reach_left: float = weapon.reach * randf_range(0.85, 1.0)
@onready var _speed: float = weapon.bullet_speed * randf_range(0.7, 1.15)
@onready var _tracer: Node3D = $Tracer


func _physics_process(delta: float) -> void:
	var distance: float = _speed * delta
	var next: Vector3 = position - basis.z * distance
	var flies_on: bool = combat.trace(position, next, weapon, _struck)
	_reach_left -= distance
	position = next
	# The tracer grows from the muzzle, so that it does not show behind the player.
	_tracer.scale.z = minf(_tracer.scale.z + distance * 0.3, 1.0)
	if not flies_on or _reach_left <= 0.0:
		queue_free()
