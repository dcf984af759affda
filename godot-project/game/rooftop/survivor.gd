class_name Survivor
extends Node3D
## Stands for one player on every machine. The horde chases these nodes, because each has the same
## path everywhere, whereas the level's Player is a different person on each machine.

const LIVING: StringName = &"survivors"
const FOLLOW_RATE: float = 20.0

var _place: Transform3D

@onready var _figure: Figure = $Figure


func _physics_process(delta: float) -> void:
	transform = transform.interpolate_with(_place, minf(FOLLOW_RATE * delta, 1.0))


## A survivor that is not visible is the player at this machine, and follows without delay.
func follow(place: Transform3D, is_alive: bool) -> void:
	_place = place
	if not visible:
		transform = place
	if is_alive and not is_in_group(LIVING):
		transform = place
		reset_physics_interpolation()
		add_to_group(LIVING)
		_figure.stand_up()
	elif not is_alive and is_in_group(LIVING):
		remove_from_group(LIVING)
		_figure.fall()
