extends "res://tests/bench/crowd_scenes.gd"
## Measures what co-op costs the host. All players are in this process, and talk over ENet.

const Network := preload("res://tests/harness/network.gd")
const Shapes := preload("res://tests/harness/shapes.gd")
const TICKS := 600
const IP_AND_UDP_BYTES := 28

var _tick := 0
## The host's synchronizer is connected to the tree between two callables that take the time.
var _synchronizer_usec := 0


## Four players run through the streets, and each fires ten bullets a second.
func bench_four_players() -> void:
	get_tree().multiplayer_poll = false
	var rows := []
	for count in [1000, 20_000, 100_000]:
		rows.append(await _measure(count))
	get_tree().multiplayer_poll = true
	var frames := ["Alone ms", "Host ms", "Ratio", "Worst ms, alone and host", "KB/s to a peer"]
	print_table(["Agents"] + frames + ["Join MB", "Join ticks", "Worst frame of a join"], rows)


func _measure(count: int) -> Array:
	var streets := _streets(count)
	var saves := [streets.grid.save_state(), streets.crowd.save_state()]
	get_children().map(func(child): child.free())
	var server := Network.server()
	var alone := _game(OfflineMultiplayerPeer.new(), saves)
	var clocks := [
		func(): _synchronizer_usec = -Time.get_ticks_usec(),
		func(): _synchronizer_usec += Time.get_ticks_usec()
	]
	alone.get_node("Synchronizer").free()
	get_tree().physics_frame.connect(clocks[0])
	var host := _game(server, saves)
	get_tree().physics_frame.connect(clocks[1])
	var games := [alone, host]
	_tick = 0
	await _play(games, streets.route, 240)
	var join := {}
	for peer in 3:
		games.append(_game(Network.client(server.host.get_local_port()), []))
		_take_sent_bytes(server)
		join = {ms = [], is_done = false}
		games[-1].get_node("Synchronizer").synchronized.connect(func(): join.is_done = true)
		while not join.is_done:
			join.ms += (await _play(games, streets.route, 1))[1]
		join.bytes = _take_sent_bytes(server)
		await _play(games, streets.route, 60)
	_take_sent_bytes(server)
	var times := await _play(games, streets.route, TICKS)
	var traffic := _take_sent_bytes(server) / (TICKS * TICK) / 3000.0
	await _play(games, [], 30)
	var checksums := games.map(
		func(game): return game.get_node("Horde").get_crowd_world().get_checksum()
	)
	verify(checksums.count(checksums[0]) == games.size(), "the games differ: %s" % [checksums])
	clocks.map(get_tree().physics_frame.disconnect)
	games.reverse()
	games.map(func(game): game.free())
	var means := times.map(mean)
	var worst := "%.2f, %.2f" % [times[0].max(), times[1].max()]
	var joining := [join.bytes / 1e6, join.ms.size(), join.ms.max() / means[1]]
	return [count] + means + [means[1] / means[0], worst, traffic] + joining


func _game(peer: MultiplayerPeer, saves: Array) -> Node:
	var root := Network.branch(self, peer)
	var grid: NavGrid = add(NavGrid.new(), root)
	var group := str(root.get_instance_id())
	for index in 4:
		add(Shapes.with(Node3D.new(), {name = "Player%d" % index}), root).add_to_group(group)
	var settings := {name = "Horde", initial_count = 0, update_mode = 1, target_group = group}
	var horde: CrowdMultiMesh = add(Shapes.with(CrowdMultiMesh.new(), settings), root)
	# The horde is drawn when it steps, which is timed, and not again at the end of the frame.
	horde.set_process_internal(false)
	var kinds := [Shapes.with(ProjectileKind.new(), {damage = 0.1})]
	add(
		Shapes.with(ProjectileMultiMesh.new(), {name = "Rifle", update_mode = 1, kinds = kinds}),
		root
	)
	if saves:
		grid.load_state(saves[0])
		horde.load_state(saves[1])
	add(Shapes.with(CrowdSynchronizer.new(), {name = "Synchronizer"}), root)
	return root


## Returns the milliseconds of each frame of the first two games. With no route they stand still.
func _play(games: Array, route: Array, ticks: int) -> Array:
	var times := [[], []]
	for tick in ticks:
		await get_tree().physics_frame
		_tick += 1
		games.slice(2).map(func(game): game.multiplayer.poll())
		for index in [_tick % 2, 1 - _tick % 2]:
			times[index].append(time_ms(_run_frame.bind(games[index], route)))
		times[1][-1] += _synchronizer_usec / 1000.0
	return times


func _run_frame(game: Node, route: Array) -> void:
	game.multiplayer.poll()
	if not route:
		return
	for index in 4:
		var along := pingpong(_tick * 0.1 + index * 15.0, route.size() - 2)
		var wobble := Vector3(sin(_tick * 0.05 + index), 0, cos(_tick * 0.07 + index)) * 0.3
		var at: Vector3 = route[along].lerp(route[along + 1], fmod(along, 1.0)) + wobble
		game.get_node("Player%d" % index).position = at
		if _tick % 6 == index:
			game.get_node("Rifle").fire([at + Vector3.UP], [wobble])
	game.get_node("Rifle").step(TICK)
	game.get_node("Horde").step(TICK)


func _take_sent_bytes(server: ENetMultiplayerPeer) -> float:
	var packets := server.host.pop_statistic(ENetConnection.HOST_TOTAL_SENT_PACKETS)
	return (
		server.host.pop_statistic(ENetConnection.HOST_TOTAL_SENT_DATA) + packets * IP_AND_UDP_BYTES
	)
