class_name Controls
extends Node3D
## What a person or the bot wants the player to do in this tick.

## On the ground plane, at most 1 long.
var movement: Vector3 = Vector3.ZERO
## From the player to the point that is aimed at.
var aim: Vector3 = Vector3.FORWARD
var fires_rifle: bool = false
var fires_shotgun: bool = false
var throws_grenade: bool = false


## Brings the fields up to date.
func decide() -> void:
	pass
