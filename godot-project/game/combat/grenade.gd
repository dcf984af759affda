class_name Grenade
extends Node3D
## Flies in an arc, and goes off where it lands.

signal landed(at: Vector3)

const FLIGHT_SECONDS: float = 0.6
const ARC_HEIGHT: float = 3.5

var destination: Vector3

var _progress: float = 0.0

@onready var _start: Vector3 = position


func _physics_process(delta: float) -> void:
	_progress += delta / FLIGHT_SECONDS
	position = _start.lerp(destination, _progress) + Vector3.UP * sin(_progress * PI) * ARC_HEIGHT
	rotate_x(12.0 * delta)
	if _progress >= 1.0:
		landed.emit(destination)
		queue_free()
