extends TestCase
## Runs a host and three peers as processes, over ENet and a bad connection.

const Relay := preload("relay.gd")
const TIME_LIMIT := 240
const PEERS := {steady = 1, late = 1, dropping = 2}
const SIGNALS := [
	"agents_died",
	"agents_attacked",
	"agents_damaged",
	"agents_landed",
	"agents_arrived",
	"cells_damaged",
	"projectiles_ended",
	"agents_entered",
	"shot"
]

var folder := DirAccess.create_temp("co-op")
var processes := {}


func test_every_peer_sees_the_same_game_through_joins_a_stall_and_a_drop() -> void:
	_start("host", 0)
	if not assert_true(_wait_for(["port"]), "the host starts"):
		return _finish()
	var relay := Relay.new(_read("port"))
	PEERS.keys().map(_start.bind(relay.get_port()))
	var have_ended := _wait_for(PEERS.keys(), relay)
	FileAccess.open(_path("stop"), FileAccess.WRITE)
	have_ended = _wait_for(["host"], relay) and have_ended
	_finish()
	if not assert_true(have_ended, "all players end"):
		return
	var host: Dictionary = _read("host")
	assert_eq(SIGNALS.filter(func(own): return own not in host.signals), [])
	assert_gt(relay.lost, 10)
	for part in PEERS:
		var peer: Dictionary = _read(part)
		assert_eq([peer.synchronized, peer.desynchronized], [PEERS[part], 0], part)
		assert_ge(peer.seen.size(), 250, part)
		assert_eq(
			peer.seen.keys().filter(func(tick): return peer.seen[tick] != host.seen[tick]), [], part
		)
		assert_le(peer.delays.min(), 24, part)


func _start(part: String, port: int) -> void:
	var arguments := ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	arguments += ["--script", "res://tests/godot/coop/player.gd", "--", part, str(port), _path("")]
	processes[part] = OS.execute_with_pipe(OS.get_executable_path(), arguments, false)


func _wait_for(files: Array, relay: Relay = null) -> bool:
	var deadline := Time.get_ticks_msec() + 70_000
	while Time.get_ticks_msec() < deadline:
		if files.map(_path).all(FileAccess.file_exists):
			return true
		if relay:
			relay.poll()
		OS.delay_msec(2)
	return false


## Stops what is still running, and expects clean logs.
func _finish() -> void:
	for part in processes:
		assert_eq(processes[part].stderr.get_buffer(2000).get_string_from_utf8(), "", part)
		if OS.is_process_running(processes[part].pid):
			OS.kill(processes[part].pid)


func _path(file: String) -> String:
	return folder.get_current_dir().path_join(file)


func _read(file: String) -> Variant:
	return FileAccess.open(_path(file), FileAccess.READ).get_var()
