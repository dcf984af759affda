class_name Player
extends CharacterBody3D
## Moves, turns and shoots as its controls say.

signal hurt
signal died

const MAX_HEALTH: float = 100.0
const ACCELERATION: float = 70.0
const GRAVITY: float = 30.0
const RADIUS: float = 0.5

@export_range(0.0, 20.0, 0.1, "suffix:m/s") var speed: float = 8.0
## The player cannot walk through this crowd's agents. It is null in the maze.
@export var horde: CrowdMultiMesh

var health: float = MAX_HEALTH

var _is_retired: bool = false

@onready var controls: Controls = $HumanControls
@onready var arsenal: Arsenal = $Arsenal
@onready var _figure: Figure = $Figure


func _physics_process(delta: float) -> void:
	controls.decide()
	var fall: float = 0.0 if axis_lock_linear_y else velocity.y - GRAVITY * delta
	velocity = velocity.slide(Vector3.UP).move_toward(
		controls.movement * speed, ACCELERATION * delta
	)
	if horde:
		velocity = horde.slide_motion(global_position, RADIUS, velocity * delta) / delta
	velocity.y = fall
	move_and_slide()
	if not controls.aim.is_zero_approx():
		rotation.y = atan2(-controls.aim.x, -controls.aim.z)
	arsenal.operate(controls, delta)


func take_damage(amount: float) -> void:
	if _is_retired:
		return
	health = maxf(health - amount, 0.0)
	_figure.flash()
	hurt.emit()
	if health == 0.0:
		_figure.fall()
		died.emit()


func heal(amount: float) -> void:
	health = minf(health + amount, MAX_HEALTH)


func hand_controls_to(other: Controls) -> void:
	add_child(other)
	controls = other


func take_back_controls() -> void:
	controls.queue_free()
	controls = $HumanControls


## Stops the player from acting and from taking damage, unless it is revived.
func retire() -> void:
	_is_retired = true
	set_physics_process(false)


func revive() -> void:
	health = MAX_HEALTH / 2.0
	_is_retired = false
	set_physics_process(true)
	_figure.stand_up()
