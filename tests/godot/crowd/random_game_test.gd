extends TestCase
## Plays games of random calls, and checks them against brute force. SHAMBLE_SEEDS plays more.

const Classes := preload("res://tests/godot/addon/classes.gd")
const Crowds := preload("crowds.gd")
const Game := preload("random_game/game.gd")
const Calls := preload("random_game/calls.gd")
const TIME_LIMIT := 3600


func test_the_game_makes_every_call_of_a_crowd() -> void:
	for type in ["CrowdMultiMesh", "CrowdMultiMesh2D"]:
		var names := Classes.methods(type).map(func(method): return str(method.name))
		names.erase("_run_or_stop")  # Only the inspector's button calls it.
		assert_eq(names.filter(func(name): return name not in Calls.names()), [], type)


func test_no_game_breaks_a_rule() -> void:
	var totals := {}
	for game_seed in maxi(OS.get_environment("SHAMBLE_SEEDS").to_int(), 8):
		report_progress("seed %d" % game_seed)
		var game := Game.new(self, Crowds.spaces(self)[game_seed % 2], game_seed)
		await game.play()
		assert_eq(game.faults.slice(0, 3), [], "seed %d" % game_seed)
		for event in game.counts:
			totals[event] = totals.get(event, 0) + game.counts[event]
		game.root.free()
	for event in Calls.names() + ["death", "arrival", "bite", "hit", "reached", "rollback"]:
		assert_gt(totals.get(event, 0), 0, event)
