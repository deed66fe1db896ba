#!/bin/sh
echo "Hello, $1, from job $JOBID"
