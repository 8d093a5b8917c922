"""The 3D hand: a skinned mesh on the skeleton that the recognisers are taught from."""
