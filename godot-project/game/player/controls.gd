class_name Controls
extends Node3D
## Holds what a person or the bot wants the player to do in this tick.

## The direction to walk in lies on the ground plane and has a length of at most 1.
var movement: Vector3 = Vector3.ZERO
## This points from the player to the aimed position. Its Y is metres above chest height there.
var aim: Vector3 = Vector3.FORWARD
var fires_rifle: bool = false
var fires_shotgun: bool = false
var throws_grenade: bool = false
## Only the siege uses this field and the two below.
var builds: bool = false
var calls_night: bool = false
## This is the index of the squad to send to the aimed position, or -1 for none.
var sends_squad: int = -1


## Updates the fields for this tick.
func decide() -> void:
	pass
