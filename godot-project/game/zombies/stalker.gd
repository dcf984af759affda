class_name Stalker
extends Zombie
## Chases the player by the shortest path, on the distance field that all stalkers share.

const STRIKE_INTERVAL: float = 1.0
const REACH: float = 2.0

var _has_caught_up: bool = false
var _strike_wait: float = 0.0

@onready var navigator: MazeNavigator = $Navigator


func _ready() -> void:
	super()
	navigator.target = player


func _physics_process(delta: float) -> void:
	_strike_wait -= delta
	_has_caught_up = _has_caught_up and position.distance_to(player.position) < REACH
	if _has_caught_up and _strike_wait <= 0.0:
		_strike_wait = STRIKE_INTERVAL
		strike()


func _on_target_reached() -> void:
	_has_caught_up = true
