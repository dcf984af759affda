extends SceneTree
## As a main loop, plays one part in an arena in real time, and writes what it saw to a file. The
## arguments are the part, the port and the folder for files.

const Arena := preload("arena.gd")
const Network := preload("res://tests/harness/network.gd")

var arena := Arena.new()
var counts := {synchronized = 0, desynchronized = 0}
var seen := {}
var delays := []
var folder: String


func _initialize() -> void:
	Engine.max_fps = 60
	var arguments := OS.get_cmdline_user_args()
	folder = arguments[2]
	for signal_name in counts:
		arena.synchronizer.connect(signal_name, func(): counts[signal_name] += 1)
	await process_frame
	await call("_" + arguments[0], arguments[1].to_int())
	_write(
		arguments[0], counts.merged({seen = seen, signals = arena.signal_counts, delays = delays})
	)
	get_multiplayer().multiplayer_peer.close()
	quit()


func _host(_port: int) -> void:
	var server := Network.server()
	get_multiplayer().multiplayer_peer = server
	# Relayed notices of other peers can be addressed to one that has just gone.
	get_multiplayer().server_relay = false
	root.add_child(arena)
	_write("port", server.host.get_local_port())
	while not FileAccess.file_exists(folder.path_join("stop")):
		await physics_frame
	seen = arena.history


func _steady(port: int) -> void:
	await _join(port)
	for shot in 40:
		await _watch(10)
		arena.shoot.rpc_id(1, Vector3.FORWARD.rotated(Vector3.UP, shot))


func _late(port: int) -> void:
	await create_timer(2.0).timeout
	await _join(port)
	await _watch(60)
	OS.delay_msec(1500)
	await _watch(200)


func _dropping(port: int) -> void:
	await _join(port)
	await _watch(100)
	get_multiplayer().multiplayer_peer.close()
	await create_timer(0.5).timeout
	await _join(port)
	await _watch(150)


func _join(port: int) -> void:
	get_multiplayer().multiplayer_peer = Network.client(port)
	if not arena.is_inside_tree():
		root.add_child(arena)
	await arena.synchronizer.synchronized


## Keeps the history of `ticks` ticks. That of the snapshot is left out, because it has no signals.
func _watch(ticks: int) -> void:
	var goal := seen.size() + ticks
	var first := arena.world.get_tick()
	while seen.size() < goal:
		await physics_frame
		var tick := arena.world.get_tick()
		if tick > first and tick in arena.history:
			seen[tick] = arena.history[tick]
		delays.append(arena.synchronizer.get_delay())


func _write(file: String, value: Variant) -> void:
	FileAccess.open(folder.path_join(file + ".new"), FileAccess.WRITE).store_var(value)
	DirAccess.rename_absolute(folder.path_join(file + ".new"), folder.path_join(file))
