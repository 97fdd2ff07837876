# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Unpack Debian's packages into a directory. APT gets package lists of its own, so this needs no
# root and changes nothing on the host. A RELEASE is one of:
#
#   host               the host's own sources; a dependency that the host has is left out
#   trixie, forky      that release, from the host's mirror; no dependency is left out
#   trixie-backports   the same, with a backport wherever a named package has or needs one

declare cache
declare -A updated_lists=()
left_out=() # the host's packages on which the downloads so far depend

# run_apt RELEASE PROGRAM ARG...
run_apt() {
	local state=$cache/apt/$1
	local options=(-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state"
		-o Debug::NoLocking=1 -o APT::Sandbox::User=root -o Acquire::Languages=none)

	[[ $1 == host ]] ||
		options+=(-o "APT::Default-Release=$1" -o "Dir::State::status=$state/status"
			-o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/empty"
			-o Dir::Etc::Preferences=/dev/null -o "Dir::Etc::PreferencesParts=$state/empty")
	"$2" "${options[@]}" "${@:3}"
}

# write_sources RELEASE
write_sources() {
	local state=$cache/apt/$1 keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror suite

	update_lists host
	# shellcheck disable=SC2016  # for APT to expand
	mirror=$(run_apt host apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n '1s|/$||p')
	[[ $mirror ]] || die "APT's sources do not include Debian's archive"

	mkdir -p "$state/empty"
	: >"$state/status"
	for suite in "${1%-backports}" "$1"; do
		echo "deb [signed-by=$keyring] $mirror $suite main"
	done | uniq >"$state/sources.list"
}

# update_lists RELEASE: once in a run of the script.
update_lists() {
	local state=$cache/apt/$1 strict=()

	[[ -z ${updated_lists[$1]-} ]] || return 0
	rm -rf "$state/archives"
	mkdir -p "$state"/{lists,archives}/partial
	# The host may have other sources, whose failure is none of our business.
	if [[ $1 != host ]]; then
		write_sources "$1"
		strict=(--error-on=any)
	fi
	quietly run_apt "$1" apt-get "${strict[@]}" update
	updated_lists[$1]=1
}

# dependencies RELEASE PACKAGE: a line for each direct one. Call update_lists first.
dependencies() {
	run_apt "$1" apt-cache depends "$2" | sed -n 's/^ *Depends: //p'
}

# unpack_archives RELEASE DIR: unpack and delete what was downloaded, with /usr merged.
unpack_archives() {
	local deb dir

	for dir in bin sbin lib; do
		mkdir -p "$2/usr/$dir"
		ln -sfn "usr/$dir" "$2/$dir"
	done
	for deb in "$cache/apt/$1"/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x --keep-directory-symlink --no-same-owner -C "$2"
		rm "$deb"
	done
}

# drop_documents DIR: manuals and translations, which nobody reads there
drop_documents() {
	rm -rf "$1"/usr/share/{doc,info,locale,man}
}

# unpack RELEASE DIR PACKAGE...: the named packages alone.
unpack() {
	update_lists "$1"
	(cd "$cache/apt/$1/archives" && quietly run_apt "$1" apt-get download "${@:3}")
	unpack_archives "$1" "$2"
}

# only_installed PACKAGE...: those that the host has, a line each
only_installed() {
	{ dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true; } |
		sed -n 's/ installed$//p' | sort -u
}

# not_installed PACKAGE...: the others
not_installed() {
	printf '%s\n' "$@" | sort -u | comm -23 - <(only_installed "$@")
}

note_left_out() {
	local deb names

	mapfile -t names < <(for deb in "$cache"/apt/host/archives/*.deb; do
		# shellcheck disable=SC2016  # for dpkg to expand
		dpkg-deb -W --showformat '${Depends},${Pre-Depends},' "$deb"
	done | tr ',|' '\n' | grep -oP '^ *\K[a-z0-9.+-]+')
	mapfile -t -O "${#left_out[@]}" left_out < <(only_installed "${names[@]}")
}

# download_with_dependencies RELEASE PACKAGE...
download_with_dependencies() {
	update_lists "$1"
	quietly run_apt "$1" apt-get install -y --download-only --reinstall \
		--no-install-recommends "${@:2}"
	[[ $1 != host ]] || note_left_out
}

# unpack_with_dependencies RELEASE DIR PACKAGE...
unpack_with_dependencies() {
	download_with_dependencies "$1" "${@:3}"
	unpack_archives "$1" "$2"
}

# unpack_as_installed RELEASE DIR PACKAGE...: the same, and DIR's dpkg takes them to be installed.
unpack_as_installed() {
	local database=$2/var/lib/dpkg deb name file

	download_with_dependencies "$1" "${@:3}"
	mkdir -p "$database/info"
	for deb in "$cache/apt/$1"/archives/*.deb; do
		name=${deb##*/} name=${name%%_*}
		dpkg-deb --control "$deb" "$database/new"
		printf '%s\nStatus: install ok installed\n\n' "$(<"$database/new/control")" >>"$database/status"
		dpkg-deb --fsys-tarfile "$deb" | tar -t | sed 's|^\./$|./.|; s|^\.||; s|/$||' >"$database/new/list"
		for file in "$database"/new/*; do
			mv "$file" "$database/info/$name.${file##*/}"
		done
	done
	unpack_archives "$1" "$2"
}
