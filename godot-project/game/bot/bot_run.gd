class_name BotRun
extends Node
## Lets the bot play when the game has the user argument --bot. With --seconds=N as well, it prints
## a report and quits after that many seconds.

const REPORT_SECONDS: float = 10.0
const SECONDS_ARGUMENT: String = "--seconds="

var _time_limit: float = INF
var _next_report: float = REPORT_SECONDS
var _tick_times: PackedFloat32Array = []

@onready var _level: Level = get_parent()


static func is_requested() -> bool:
	return "--bot" in OS.get_cmdline_user_args()


func _ready() -> void:
	Bot.take_over(_level)
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with(SECONDS_ARGUMENT):
			_time_limit = argument.trim_prefix(SECONDS_ARGUMENT).to_float()
			_level.clock.measured.connect(_on_tick_measured)
			break


func _on_tick_measured(milliseconds: float) -> void:
	_tick_times.append(milliseconds)
	if _level.seconds >= _next_report:
		_next_report += REPORT_SECONDS
		print(
			(
				"%3.0f s: wave %d, %d agents, health %.0f"
				% [_level.seconds, _level.wave, _level.get_agent_count(), _level.player.health]
			)
		)
	if _level.seconds >= _time_limit or _level.state != Level.State.PLAYING:
		_level.clock.measured.disconnect(_on_tick_measured)
		_print_summary()
		get_tree().quit()


func _print_summary() -> void:
	var outcome: String = ["is still playing", "won", "was caught"][_level.state]
	print("After %.0f s the bot %s, with %d points." % [_level.seconds, outcome, _level.score])
	print("kills: {horde} of the horde, {stalker} stalkers, {hunter} hunters".format(_level.kills))
	_tick_times.sort()
	var count: int = _tick_times.size()
	print(
		(
			"tick time: median %.2f ms, 99th percentile %.2f ms, over %d ticks"
			% [_tick_times[floori(count * 0.5)], _tick_times[floori(count * 0.99)], count]
		)
	)
