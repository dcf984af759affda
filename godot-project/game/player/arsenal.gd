class_name Arsenal
extends Node3D
## Holds the player's weapons and their cooldowns. The node is placed at the muzzle.

signal fired(weapon: Weapon, from: Vector3, to: Vector3)
signal thrown(from: Vector3, to: Vector3)

const MAX_GRENADES: int = 4
const SECONDS_PER_GRENADE: float = 5.0
const THROW_INTERVAL: float = 0.5
const THROW_RANGE: float = 20.0
const FLASH_SECONDS: float = 0.04

@export var rifle: Weapon
@export var shotgun: Weapon

## The fractional part says how far the next grenade has recharged.
var grenades: float = MAX_GRENADES

var _gun_wait: float = 0.0
var _throw_wait: float = 0.0
var _flash_wait: float = 0.0

@onready var _flash: Node3D = $MuzzleFlash
@onready var _holder: Node3D = get_parent()


func _physics_process(delta: float) -> void:
	_flash_wait -= delta
	_flash.visible = _flash_wait > 0.0


func operate(controls: Controls, delta: float) -> void:
	_gun_wait -= delta
	_throw_wait -= delta
	add_grenades(delta / SECONDS_PER_GRENADE)
	if _gun_wait <= 0.0 and (controls.fires_shotgun or controls.fires_rifle):
		_fire(shotgun if controls.fires_shotgun else rifle, controls.aim)
	if controls.throws_grenade and can_throw():
		grenades -= 1.0
		_throw_wait = THROW_INTERVAL
		var from: Vector3 = _holder.global_position
		thrown.emit(from, from + controls.aim.limit_length(THROW_RANGE))


func can_throw() -> bool:
	return grenades >= 1.0 and _throw_wait <= 0.0


func add_grenades(count: float) -> void:
	grenades = minf(grenades + count, MAX_GRENADES)


func _fire(weapon: Weapon, aim: Vector3) -> void:
	_gun_wait = weapon.interval
	_flash_wait = FLASH_SECONDS + get_physics_process_delta_time()
	_flash.scale = Vector3.ONE * weapon.flash_size * randf_range(0.8, 1.2)
	var from: Vector3 = _holder.global_position
	var ahead: Vector3 = -_holder.global_basis.z * maxf(aim.slide(Vector3.UP).length(), 1.0)
	fired.emit(weapon, from, from + ahead + Vector3.UP * aim.y)
