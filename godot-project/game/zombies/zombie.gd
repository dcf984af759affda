class_name Zombie
extends Node3D
## The base of stalkers and hunters, which are nodes of their own. A child navigator moves each.

signal died

const LIVING: StringName = &"living_zombies"
const FADE_SECONDS: float = 0.8
const HALTED_OPACITY: float = 0.35

@export var kind: StringName
@export var health: float = 1.0
@export var damage: float = 10.0
## The horde's agents read this property, and keep this far away.
@export_range(0.1, 2.0, 0.05, "suffix:m") var radius: float = 0.8

var player: Player
var grid: NavGrid

var _fade: Tween
var _has_struck: bool = false

@onready var figure: Figure = $Figure
## This is a MazeNavigator or an AStarAgent. Both have the members that this script uses.
@onready var _navigator: Node = $Navigator


func _ready() -> void:
	add_to_group(LIVING)
	figure.opacity = 0.0
	_set_walking(false)
	_fade_to(1.0).tween_callback(_set_walking.bind(true))


func take_damage(amount: float) -> void:
	if health <= 0.0:
		return
	health -= amount
	figure.flash()
	if health <= 0.0:
		_die()


func strike() -> void:
	_has_struck = true
	figure.lunge()
	player.take_damage(damage)
	_has_struck = false


## Stops the zombie permanently. It turns translucent, unless its own attack ended the game.
func halt() -> void:
	_set_walking(false)
	_fade_to(1.0 if _has_struck else HALTED_OPACITY)


func show_path(is_shown: bool) -> void:
	_navigator.set(&"debug_enabled", is_shown)


func _die() -> void:
	remove_from_group(LIVING)
	set_physics_process(false)
	# The navigator is freed before the fade, so that a hunter releases its cell.
	_navigator.queue_free()
	figure.fall()
	_fade_to(0.0, Figure.FALL_SECONDS).tween_callback(queue_free)
	died.emit()


func _set_walking(is_walking: bool) -> void:
	_navigator.process_mode = PROCESS_MODE_INHERIT if is_walking else PROCESS_MODE_DISABLED
	set_physics_process(is_walking)


func _fade_to(opacity: float, delay: float = 0.0) -> Tween:
	if _fade:
		_fade.kill()
	_fade = create_tween()
	_fade.tween_property(figure, ^"opacity", opacity, FADE_SECONDS).set_delay(delay)
	return _fade
