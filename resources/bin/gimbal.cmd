@echo off
rem The gimbal command of the packaged app. It runs on the app's own runtime.
setlocal
set "GIMBAL_APP=%~dp0..\..\Gimbal.exe"
if "%~1"=="" goto app
if "%~1"=="--quick" goto app
if "%~1"=="--demo" goto app
if "%~1"=="--hidden" goto app
set ELECTRON_RUN_AS_NODE=1
"%GIMBAL_APP%" "%~dp0..\app.asar\out\main\cli.js" %*
exit /b %errorlevel%

:app
set ELECTRON_RUN_AS_NODE=
start "" "%GIMBAL_APP%" %*
