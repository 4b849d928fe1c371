# Takes OpenCode's web page out of its program, so that `airlab web` can read it from the image with nothing running.
set -eu
export PAGE=/build/page HOME=/build/home OPENCODE_DISABLE_MODELS_FETCH=1 npm_config_offline=true
export OPENCODE_CONFIG_CONTENT='{"plugin":["file:///build/copy-page.js"]}'
mkdir -p $PAGE $HOME /out/opt/opencode
cd $HOME
# Another version may have no page, and an emulator may not run it. `airlab web` then says so.
timeout 300 /build/opencode debug config > /dev/null || rm -rf $PAGE/*
chmod -R u=rwX,go=rX $PAGE
mv $PAGE /out/opt/opencode/page
