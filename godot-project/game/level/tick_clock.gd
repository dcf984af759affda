class_name TickClock
extends Node
## Measures how long the level's nodes take in a physics tick. Its priority makes it run last.

signal measured(milliseconds: float)

const SMOOTHING: float = 0.05

var average_milliseconds: float = 0.0

var _started_usec: int = Time.get_ticks_usec()


func _ready() -> void:
	get_tree().physics_frame.connect(_on_tick_started)


func _physics_process(_delta: float) -> void:
	var milliseconds: float = (Time.get_ticks_usec() - _started_usec) / 1000.0
	average_milliseconds = lerpf(average_milliseconds, milliseconds, SMOOTHING)
	measured.emit(milliseconds)


func _on_tick_started() -> void:
	_started_usec = Time.get_ticks_usec()
