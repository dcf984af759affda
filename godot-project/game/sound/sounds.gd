class_name Sounds
extends Node
## Plays its Synth children by name.

signal played(sound: StringName)

## A shotgun hits dozens of agents at once, and that should sound like one hit.
const TICKS_BETWEEN_REPEATS: int = 3

## With no sound card, mixing would fall behind a game that runs faster than real time.
var is_audible: bool = AudioServer.get_driver_name() != "Dummy"

var _next_ticks: Dictionary[StringName, int] = {}


func play(sound: StringName) -> void:
	var tick: int = Engine.get_physics_frames()
	if tick < _next_ticks.get(sound, 0):
		return
	_next_ticks[sound] = tick + TICKS_BETWEEN_REPEATS
	var synth: Synth = get_node(NodePath(sound))
	synth.pitch_scale = 1.0 + randf_range(-1.0, 1.0) * synth.pitch_variation
	if is_audible:
		synth.play()
	played.emit(sound)
